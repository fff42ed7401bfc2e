import type { Change } from '../../db/change.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import type { WorkerContext } from '../worker-context.ts'

type InConversation = { conversationId: string }

/** One run of a chore. Both of its methods throw once another worker has taken over. */
export interface Run extends WorkerContext {
  /** Locks the conversations of `subjects`. */
  change<T>(
    subjects: InConversation | InConversation[] | null,
    work: (change: Change) => Promise<T>,
  ): Promise<T>
  /** To be called just before an outside write that must not be made twice. */
  guard(timeoutMs: number): Promise<void>
}

export interface Setback {
  error: Failure
  /** When the chore is tried again, or null when patience is at an end. */
  retryAt: Date | null
}

/** In how many milliseconds a chore is due again. With undefined, only when it is called for. */
export type Again = number | undefined

/**
 * A run may be cut off at any point, so `work` takes its cue from what is stored, and looks for each of its
 * outside effects before it makes it.
 */
export interface Chore {
  work(run: Run, id: string): Promise<Again>
  /** Shows why the work waits. Without a `retryAt` it also deals with the failure, and says when the chore is due. */
  onSetback(run: Run, id: string, setback: Setback): Promise<Again>
  /** How many tries may fail in a row, if fewer than usual. */
  patience?(run: Run, id: string): Promise<number | undefined>
}

/** A user who has cancelled should not wait an hour for a forge that is down. */
export const TRIES_ONCE_CANCELLED = 3

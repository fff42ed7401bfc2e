import type { Change } from '../../db/change.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import type { Forge } from '../../shared/forges/forge.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import type { WorkerContext } from '../worker-context.ts'

/** A repository on a forge, by its API and by git. */
export interface Remote {
  url: string
  forge: Forge
  mirror: Mirror
  pollMs: number
}

/** One run of a chore. Both its changes and its writes to a forge are refused once another worker has taken over. */
export interface Run extends WorkerContext {
  change<T>(subject: { conversationId: string } | null, work: (change: Change) => Promise<T>): Promise<T>
  reach(repository: string): Remote
}

export interface Setback {
  error: Failure
  /** When the chore is tried again, or null when patience is at an end. */
  retryAt: Date | null
}

/** In how many milliseconds a chore is due again. With undefined, only when it is called for. */
export type Again = number | undefined

/**
 * A run may be cut off at any point, so `work` takes its cue from what is stored, and looks on the forge for each of
 * its effects before it makes it.
 */
export interface Chore {
  work(run: Run, id: string): Promise<Again>
  /** Shows why the work waits. Without a `retryAt` it also deals with the failure, and says when the chore is due. */
  onSetback(run: Run, id: string, setback: Setback): Promise<Again>
  /** How many tries may fail in a row, if fewer than usual. */
  patience?(run: Run, id: string): Promise<number | undefined>
}

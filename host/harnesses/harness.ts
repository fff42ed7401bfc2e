import type { Steering } from '../../shared/contracts/events.ts'
import type { Ending } from '../../shared/contracts/wires.ts'
import type { ToolContext } from '../tools/toolbox.ts'

/** All the messages that the user has sent to a lease's child, in order. */
export class Inbox {
  messages: readonly Steering[]
  onNews: (() => void) | undefined

  constructor(messages: readonly Steering[]) {
    this.messages = messages
  }

  update(messages: readonly Steering[]): void {
    this.messages = messages
    this.onNews?.()
  }
}

export interface HarnessContext extends ToolContext {
  inbox: Inbox
  /** Where the lease's gateway key is taken. */
  gatewayUrl: string
  /** Whether the last model reply broke off because the gateway went away. That is no fault of the task's. */
  wasCutOff(): boolean
  /** How the last model reply ended, if it arrived whole. */
  lastEnding(): Ending | undefined
  /** For a harness that can be told more when it is about to end: what it has yet to clear up, if anything. */
  findReminder(): Promise<string | undefined>
}

/** One lease's use of a harness. It is made before the workspace is ready, so a slow start can overlap the clone. */
export interface Harness {
  /** Whether it copes with a model stream that breaks off. */
  retriesStreams: boolean
  /** Whether its state lies in a conversation too, which agrees with the files only while it waits for the model. */
  hasConversation: boolean
  /**
   * Works the brief, or goes on with `conversation`, and gives its last words. It throws `harness_failed` when it
   * gives up and `interrupted` when its process is lost. When `signal` aborts it stops its tools, then throws.
   */
  work(conversation: Buffer | undefined, signal: AbortSignal): Promise<string>
  /** The conversation so far, or undefined when there is none. */
  save(): Promise<Buffer | undefined>
  /** Ends all that it started outside its computer. It never throws, and may be called again. */
  close(): Promise<void>
}

import type { HarnessEvent, Steering } from '../../../shared/contracts/events.ts'
import type { Assignment } from '../../../shared/contracts/host-protocol.ts'
import type { Ending } from '../../../shared/contracts/wires.ts'
import { clip } from '../../../shared/text/text.ts'
import { TITLE_LENGTH, type ToolContext } from '../../tools/toolbox.ts'

export const SUMMARY_LENGTH = 20_000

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
  /** Resolves when no checkpoint is being taken, which pauses its computer. None begins until its next model request. */
  awaitCheckpoint(): Promise<void>
  /** The body of the harness's last model request. */
  lastRequest(): Buffer | undefined
  /** How the last model reply ended, if it arrived whole. */
  lastEnding(): Ending | undefined
  /** For a harness that can be told more when it is about to end: what it has yet to clear up, if anything. */
  findReminder(): Promise<string | undefined>
}

/** One lease's use of a harness. It is made before the workspace is ready, so a slow start can overlap the clone. */
export interface Harness {
  /** The ids of the model's commands that are still running, as they may be while it is asked. */
  readonly running?: readonly string[]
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

export const toPlan = (steps: readonly { content: string; status: string }[]): HarnessEvent => ({
  type: 'harness.plan',
  data: {
    steps: steps
      .slice(0, 100)
      .map(({ content, status }) => ({ content: clip(content, TITLE_LENGTH), status })),
  },
})

/** The fleet's tools that a lease is not offered. */
export const listWithheldTools = ({ harness }: Assignment): string[] =>
  'answersWith' in harness
    ? ['delegate', 'review', 'plan']
        .filter((name) => (name === 'delegate' ? !harness.mayDelegate : name !== harness.answersWith))
        .map((name) => `oxfleet_${name}`)
    : []

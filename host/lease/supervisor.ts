import type { HarnessEvent } from '../../shared/contracts/events.ts'
import type { Assignment } from '../../shared/contracts/host-protocol.ts'
import { messageOf } from '../../shared/errors.ts'
import type { Harness } from '../harnesses/harness.ts'
import type { ModelCall, Relay } from '../relay.ts'
import type { Checkpointer } from './checkpointer.ts'
import type { Outbox } from './outbox.ts'
import { TICK_MS, Watchdog } from './watchdog.ts'

/** Watches a harness at work: passes its events on, checkpoints it between steps, and stops it when it stalls. */
export class Supervisor {
  wasCutOff = false
  readonly #assignment: Assignment
  readonly #outbox: Outbox
  readonly #watchdog: Watchdog

  constructor(assignment: Assignment, outbox: Outbox) {
    const resumed = assignment.checkpoint?.manifest
    this.#assignment = assignment
    this.#outbox = outbox
    this.#watchdog = new Watchdog(
      assignment.timeouts,
      resumed?.attemptId === assignment.attemptId ? resumed.workedMs : 0,
    )
  }

  get workedMs(): number {
    return this.#watchdog.workedMs
  }

  emit(event: HarnessEvent): void {
    this.#watchdog.see(event)
    this.#outbox.emit(event)
  }

  /** Like `harness.work`, but it also throws `harness_silent` and `deadline_exceeded`. */
  async work(
    parts: { harness: Harness; relay: Relay; checkpointer: Checkpointer },
    conversation: Buffer | undefined,
    stop: AbortController,
  ) {
    const { harness, relay, checkpointer } = parts
    const { gatewayKey, timeouts } = this.#assignment
    let taking: Promise<void> | undefined
    let lastTakenAt = Number.NEGATIVE_INFINITY
    let lastProblem = ''
    const checkpointIfDue = (since = lastTakenAt) => {
      if (performance.now() - since < timeouts.checkpointMs) return taking
      taking ??= checkpointer
        .take({ conversation: () => harness.save(), workedMs: this.workedMs })
        .catch((error) => {
          const text = `A checkpoint failed, and work goes on: ${messageOf(error)}`
          if (text !== lastProblem) this.#outbox.emit({ type: 'host.notice', data: { text } })
          lastProblem = text
        })
        .finally(() => {
          taking = undefined
          lastTakenAt = performance.now()
        })
      return taking
    }

    let calls = 0
    const onCall = (): ModelCall => {
      const watch = this.#watchdog.watchModelCall()
      // Before a conversation's first request there has been no step to keep.
      const isFirst = calls++ === 0 && harness.hasConversation
      // A checkpoint that is under way began before this step ended, so it is waited for and not counted.
      const ready = isFirst ? Promise.resolve() : (taking ?? Promise.resolve()).then(() => checkpointIfDue())
      const onEnd = (wasCut: boolean) => {
        this.wasCutOff = wasCut
        watch.onEnd()
      }
      return { ready, onAnswer: watch.onAnswer, onEnd }
    }

    const startedAt = performance.now()
    const timer = setInterval(() => {
      const stall = this.#watchdog.tick()
      if (stall) stop.abort(stall)
      if (!harness.hasConversation) void checkpointIfDue(Math.max(startedAt, lastTakenAt))
    }, TICK_MS)
    const shutOut = relay.admit(gatewayKey, { retriesStreams: harness.retriesStreams, onCall })
    try {
      return await harness.work(conversation, stop.signal)
    } finally {
      clearInterval(timer)
      shutOut()
      await taking
    }
  }
}

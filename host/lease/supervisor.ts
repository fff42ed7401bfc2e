import type { HarnessEvent } from '../../shared/contracts/events.ts'
import { DEFAULT_HARNESS, HARNESSES } from '../../shared/contracts/harnesses.ts'
import type { Assignment } from '../../shared/contracts/host-protocol.ts'
import type { Ending } from '../../shared/contracts/wires.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import type { ModelCall } from '../control-plane/pass-reply.ts'
import type { Relay } from '../control-plane/relay.ts'
import type { Harness } from '../harnesses/contract/harness.ts'
import type { Checkpointer } from './checkpointer.ts'
import type { Outbox } from './outbox.ts'
import { Pacer } from './pacer.ts'
import { UnfinishedReplies } from './unfinished-replies.ts'
import { TICK_MS, Watchdog } from './watchdog.ts'

/** Watches a harness at work: passes its events on, checkpoints it between steps, and stops it when it stalls. */
export class Supervisor {
  wasCutOff = false
  lastRequest: Buffer | undefined
  lastEnding: Ending | undefined
  /** Once `work` has ended: whether the harness got as far as to have anything worth saving. */
  hasBegun = false
  hasDelegated = false
  readonly #assignment: Assignment
  readonly #outbox: Outbox
  readonly #watchdog: Watchdog
  readonly #unfinished = new UnfinishedReplies()
  #pacer: Pacer | undefined

  constructor(assignment: Assignment, outbox: Outbox) {
    const resumed = assignment.checkpoint?.manifest
    this.#assignment = assignment
    this.#outbox = outbox
    this.#watchdog = new Watchdog(
      assignment.timeouts,
      (resumed?.attemptId === assignment.attemptId ? resumed.workedMs : 0) + assignment.intake.workedMs,
    )
  }

  get workedMs(): number {
    return this.#watchdog.workedMs
  }

  async awaitCheckpoint(): Promise<void> {
    await this.#pacer?.beforeStep()
  }

  emit(event: HarnessEvent): void {
    this.#watchdog.see(event)
    if (event.type === 'harness.told') this.#unfinished.noteMessage()
    this.#outbox.emit(event)
  }

  /** Like `harness.work`, but it also throws `harness_silent`, `reply_unfinished` and `deadline_exceeded`, and `stopped` once it has delegated or asked. */
  async work(
    parts: { harness: Harness; relay: Relay; checkpointer: Checkpointer },
    conversation: Buffer | undefined,
    stop: AbortController,
  ) {
    const { harness, relay, checkpointer } = parts
    const {
      gatewayKey,
      timeouts,
      harness: { kind },
    } = this.#assignment
    const { hasConversation, replies } = HARNESSES[kind === 'missing' ? DEFAULT_HARNESS : kind]
    const pacer = new Pacer({
      intervalMs: timeouts.checkpointMs,
      hasConversation,
      listRunning: () => harness.running ?? [],
      take: () => checkpointer.take({ conversation: () => harness.save(), workedMs: this.workedMs }),
      notice: (text) => this.#outbox.emit({ type: 'host.notice', data: { text } }),
    })
    this.#pacer = pacer
    const handOver = new OxfleetError('stopped', 'It waits for an answer or for its sub-tasks.')
    const onToolCall = () => {
      const watch = this.#watchdog.watchModelCall()
      return (hasDelegated: boolean) => {
        this.hasDelegated ||= hasDelegated
        watch.onEnd()
      }
    }
    const onCall = (body: Buffer | undefined): ModelCall | undefined => {
      if (this.hasDelegated) stop.abort(handOver)
      if (stop.signal.aborted) return undefined
      const watch = this.#watchdog.watchModelCall()
      if (replies === 'whole') this.lastRequest = body
      pacer.onModelCall()
      return {
        onWaiting: watch.onWaiting,
        onPreview: (text) => this.emit({ type: 'harness.text', data: { text } }),
        beforeTools: async (ending) => {
          this.lastEnding = ending
          // A command sees for itself how a reply ended, and may well want it so.
          const reason = ending && hasConversation && this.#unfinished.see(ending)
          if (reason) stop.abort(reason)
          await pacer.beforeStep()
          // One that runs tools itself must begin none while it is being stopped.
          return !(stop.signal.aborted && replies === 'whole')
        },
        onEnd: (wasCut) => {
          this.wasCutOff = wasCut
          watch.onEnd()
        },
      }
    }

    const timer = setInterval(() => {
      const stall = this.#watchdog.tick()
      if (stall) stop.abort(stall)
      else if (!stop.signal.aborted) pacer.takeIfDue()
    }, TICK_MS)
    const shutOut = relay.admit(gatewayKey, { replies, onCall, onToolCall })
    try {
      const summary = await harness.work(conversation, stop.signal)
      if (this.hasDelegated) throw handOver
      return summary
    } finally {
      clearInterval(timer)
      shutOut()
      this.hasBegun = pacer.hasBegun
      await pacer.beforeStep()
    }
  }
}

import type { HarnessEvent } from '../../shared/contracts/events.ts'
import type { Assignment } from '../../shared/contracts/host-protocol.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'

export const TICK_MS = 250

/**
 * Tells a stalled harness from one that waits. Time is counted in ticks, so a machine that slept or a host that was
 * frozen does not blame its harnesses.
 */
export class Watchdog {
  workedMs: number
  readonly #timeouts: Assignment['timeouts']
  readonly #commands = new Set<string>()
  readonly #modelCalls = new Set<{ isWaiting: boolean }>()
  #silentMs = 0

  constructor(timeouts: Assignment['timeouts'], workedMs: number) {
    this.#timeouts = timeouts
    this.workedMs = workedMs
  }

  see(event: HarnessEvent): void {
    this.#silentMs = 0
    if (event.type !== 'harness.tool' || event.data.tool !== 'bash') return
    if (event.data.status === 'running') this.#commands.add(event.data.callId)
    else this.#commands.delete(event.data.callId)
  }

  /** Waiting for the gateway or a lane is not working time, and no part of a model call is silence. */
  watchModelCall(): { onWaiting(isWaiting: boolean): void; onEnd(): void } {
    const call = { isWaiting: true }
    this.#modelCalls.add(call)
    return {
      onWaiting: (isWaiting) => {
        call.isWaiting = isWaiting
      },
      onEnd: () => {
        this.#modelCalls.delete(call)
        this.#silentMs = 0
      },
    }
  }

  /** Counts one tick, and gives the reason to stop the harness, if there is one. */
  tick(): OxfleetError | undefined {
    const { silenceMs, deadlineMs } = this.#timeouts
    if (![...this.#modelCalls].some(({ isWaiting }) => isWaiting)) this.workedMs += TICK_MS
    if (this.#modelCalls.size === 0 && this.#commands.size === 0) this.#silentMs += TICK_MS
    if (this.workedMs > deadlineMs) {
      return new OxfleetError(
        'deadline_exceeded',
        `The harness worked for ${deadlineMs / 1000} s, all that deadlineSeconds left it.`,
      )
    }
    if (this.#silentMs > silenceMs) {
      return new OxfleetError(
        'harness_silent',
        `The harness did nothing for ${silenceMs / 1000} s, its profile's silenceSeconds.`,
      )
    }
    return undefined
  }
}

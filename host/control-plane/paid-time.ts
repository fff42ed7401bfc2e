import { FIRST_PAID_SECONDS } from '../../shared/cloud/price.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import type { Log } from '../../shared/runtime/log.ts'
import { every, type Stoppable } from '../../shared/runtime/timing.ts'
import type { ControlPlane } from './control-plane.ts'
import { findReachProblem } from './reach.ts'

const ASK_EVERY_MS = 5000
/** Enough to save the work and leave before the paid time is over. */
const LEAVE_WITHIN_MS = 45_000
/** A provisioning worker would have renewed it by then. */
const WARN_WITHIN_MS = 90_000

export interface PaidTime extends Stoppable {
  unpaid: AbortSignal
}

/** Keeps asking how long this machine is paid for. The last answer stands, so it runs out when the control plane is gone. */
export function watchPaidTime(plane: ControlPlane, log: Log): PaidTime {
  const [unpaid, stopped] = [new AbortController(), new AbortController()]
  const message = `This machine's paid time is over: ${plane.url} is away, or no provisioning worker has renewed it.`
  const end = (why: string) => unpaid.abort(new OxfleetError('unpaid', why))
  let timer = setTimeout(
    async () => end((await findReachProblem(plane.url)) ?? message),
    FIRST_PAID_SECONDS * 1000,
  )

  async function ask(): Promise<void> {
    const answer = await plane.call('/hosts/paid-seconds', { timeoutMs: 10_000, signal: stopped.signal })
    if (!/^\d+$/.test(answer.toString())) return
    const leftMs = Number(answer) * 1000
    if (leftMs < WARN_WITHIN_MS) log.warn({ seconds: leftMs / 1000 }, 'the paid time is running out')
    clearTimeout(timer)
    timer = setTimeout(end, Math.max(0, leftMs - LEAVE_WITHIN_MS), message)
  }
  // A refusal extends nothing, and the heartbeat reports it.
  const asking = every(ASK_EVERY_MS, ask, () => {})
  return {
    unpaid: unpaid.signal,
    async stop() {
      stopped.abort()
      await asking.stop()
      clearTimeout(timer)
    },
  }
}

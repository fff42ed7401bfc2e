import { findOpenInterval, holdInterval } from '../../../db/cloud/billing.ts'
import type { MachineSituation } from '../../../db/cloud/machines.ts'
import { moveOut } from '../../../db/lifecycle/placement.ts'
import { takeAdmissionTurn } from '../../../db/store/change.ts'
import { BILLING_INTERVAL_MS, RENEW_WITHIN_MS } from '../../../shared/cloud/price.ts'
import type { Run } from '../../jobs/sync-job.ts'

/**
 * Holds a machine's next billing interval when this one is half gone. The dispatches on it take turns, and one that cannot pay its
 * turn has to leave. False when nobody can pay.
 */
export async function keepPaid(run: Run, { machine, liveLeases }: MachineSituation): Promise<boolean> {
  const open = await findOpenInterval(run.store.db, machine.id)
  const leftMs = (open?.from.getTime() ?? 0) + BILLING_INTERVAL_MS - Date.now()
  if (!open || !machine.confirmedAt || leftMs > RENEW_WITHIN_MS) return true
  const { dailyCostUsd } = run.config.budgets
  if (machine.retiring) {
    // It should have gone by now. Google bills it all the same, so the accounts must show that.
    if (leftMs > 0) return true
    await run.change(null, async (change) => {
      await takeAdmissionTurn(change)
      await holdInterval(change, machine, open, dailyCostUsd, { isOwed: true })
    })
    return true
  }

  const sharing = [
    ...new Map(
      liveLeases.filter(({ stopReason }) => !stopReason).map((lease) => [lease.accountId, lease]),
    ).values(),
  ]
  const turn = sharing.findIndex(({ accountId }) => accountId === open.accountId) + 1
  const payers = sharing.length > 0 ? [...sharing.slice(turn), ...sharing.slice(0, turn)] : [open]
  return run.change(liveLeases, async (change) => {
    await takeAdmissionTurn(change)
    let mayWait = false
    for (const payer of payers) {
      const answer = await holdInterval(change, machine, payer, dailyCostUsd)
      if (answer === 'fits') return true
      if (answer === 'wait' && leftMs > RENEW_WITHIN_MS * 0.75) mayWait = true
      else
        for (const { id } of liveLeases.filter(({ accountId }) => accountId === payer.accountId))
          await moveOut(change, id, 'cost_ceiling')
    }
    return mayWait
  })
}

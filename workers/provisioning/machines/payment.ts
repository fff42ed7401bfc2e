import { findOpenInterval, holdInterval, paidMsOf } from '../../../db/cloud/billing.ts'
import type { MachineSituation } from '../../../db/cloud/machines.ts'
import { moveOut } from '../../../db/lifecycle/placement.ts'
import type { MachineRow } from '../../../db/schema/index.ts'
import { takeAdmissionTurn } from '../../../db/store/change.ts'
import { RENEW_WITHIN_MS } from '../../../shared/cloud/price.ts'
import type { Failure } from '../../../shared/contracts/receipts.ts'
import type { Run } from '../../jobs/sync-job.ts'
import type { PoolDriver } from '../pools/contract/driver.ts'

const NO_ROOM: Failure = { code: 'cost_ceiling', message: 'No cost ceiling has room for more of its time.' }
const LAPSED: Failure = {
  code: 'unpaid',
  message: 'Its paid time ran out while no provisioning worker was there to renew it.',
}

/**
 * Holds a machine's next billing interval when this one is half gone. The dispatches on it take turns, and one that cannot pay its
 * turn has to leave. Gives why the machine must go, when nobody can pay or it is too late to.
 */
export async function keepPaid(
  run: Run,
  { machine, liveLeases }: MachineSituation,
): Promise<Failure | undefined> {
  const open = await findOpenInterval(run.store.db, machine.id)
  const leftMs = paidMsOf(open, new Date())
  if (!open || !machine.confirmedAt || leftMs > RENEW_WITHIN_MS) return undefined
  if (leftMs <= 0) return LAPSED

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
      const answer = await holdInterval(change, machine, payer, run.config.budgets.dailyCostUsd)
      if (answer === 'fits') return undefined
      if (answer === 'wait' && leftMs > RENEW_WITHIN_MS * 0.75) mayWait = true
      else
        for (const { id } of liveLeases.filter(({ accountId }) => accountId === payer.accountId))
          await moveOut(change, id, 'cost_ceiling')
    }
    return mayWait ? undefined : NO_ROOM
  })
}

/** For a machine to notice that its time is over, and to stop. */
const STOPPING_MS = 60_000

/** A machine that has failed to stop itself is billed all the same, so the accounts must show that. */
export async function chargeOverrun(run: Run, driver: PoolDriver, machine: MachineRow): Promise<void> {
  const open = await findOpenInterval(run.store.db, machine.id)
  if (!open || !machine.confirmedAt || paidMsOf(open, new Date()) > -STOPPING_MS) return
  if (!(await driver.inspect(machine)).isBilled) return
  await run.change(null, async (change) => {
    await takeAdmissionTurn(change)
    await holdInterval(change, machine, open, run.config.budgets.dailyCostUsd, { isOwed: true })
  })
}

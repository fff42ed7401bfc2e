import { findOpenInterval, holdInterval } from '../../../db/cloud/billing.ts'
import type { MachineSituation } from '../../../db/cloud/machines.ts'
import { endMachine, readMachine, retireMachine, updateMachine } from '../../../db/cloud/machines.ts'
import { moveIn, moveOut } from '../../../db/lifecycle/placement.ts'
import type { MachineRow } from '../../../db/schema/index.ts'
import { takeAdmissionTurn } from '../../../db/store/change.ts'
import { BILLING_INTERVAL_MS, RENEW_WITHIN_MS } from '../../../shared/cloud/price.ts'
import { gcePools } from '../../../shared/config/pools.ts'
import type { Failure } from '../../../shared/contracts/receipts.ts'
import { backoffMs } from '../../../shared/runtime/timing.ts'
import type { Again, Run, SyncJob } from '../../jobs/sync-job.ts'
import type { Cloud, Compute } from './compute.ts'
import { ComputeError } from './compute-error.ts'
import { create, OPERATION_POLL_MS } from './create.ts'
import { clearOut, findEnd, retire } from './retire.ts'

/**
 * Holds a machine's next billing interval when this one is half gone. The dispatches on it take turns, and one that cannot pay its
 * turn has to leave. False when nobody can pay.
 */
async function keepPaid(run: Run, { machine, liveLeases }: MachineSituation): Promise<boolean> {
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

const LOOK_EVERY_MS = 3000
/** How long the leases of a retiring machine get to save their work. */
const DRAIN_MS = 60_000
const UNPAID: Failure = { code: 'cost_ceiling', message: 'No cost ceiling has room for more of its time.' }
const EXPIRY_MARGIN_MS = 10 * 60_000

/** Google has deleted it by itself, whether or not it can be asked. */
function hasExpired({ confirmedAt, retiringAt, pool }: MachineRow): boolean {
  const since = confirmedAt ?? retiringAt
  return since !== null && Date.now() - since.getTime() > pool.maxRunSeconds * 1000 + EXPIRY_MARGIN_MS
}

/** A VM from its plan until Google is seen not to have it, or must have deleted it. */
export const syncMachine = (cloud: Cloud): SyncJob => ({
  async work(run, id) {
    const situation = await readMachine(run.store.db, id)
    const { machine } = situation
    if (machine.state === 'gone') return clearOut(run, id).then(() => undefined)
    // The way to reach a project may have been mended in the config since.
    const current = gcePools(run.config).find(
      ({ name, project }) => name === machine.pool.name && project === machine.pool.project,
    )
    const compute = cloud(current ?? machine.pool)
    if (machine.retiring) await clearOut(run, id).then(() => keepPaid(run, situation))
    else if (await retireIfDue(run, situation)) return 0
    try {
      return await advance(run, compute, situation)
    } catch (error) {
      if (!(error instanceof ComputeError)) throw error
      const { code, message } = error
      run.log.warn({ name: machine.name, cause: message }, 'a call about a VM failed')
      await run.change(null, async (change) => {
        await (hasExpired(machine)
          ? endMachine(change, id)
          : updateMachine(change, id, { error: { code, message } }))
      })
      return backoffMs(machine.error ? 3 : 0, 1000, 10_000)
    }
  },
  onSetback: async () => LOOK_EVERY_MS,
})

async function retireIfDue(run: Run, situation: MachineSituation): Promise<boolean> {
  const { machine } = situation
  const end =
    findEnd(situation, run.config, new Date()) ?? ((await keepPaid(run, situation)) ? undefined : UNPAID)
  if (end?.code === 'idle') {
    // Admission may be giving it a lease at this moment.
    await run.change(null, async (change) => {
      await takeAdmissionTurn(change)
      if ((await readMachine(change.tx, machine.id)).liveLeases.length === 0)
        await retireMachine(change, machine.id, end)
    })
  } else if (end) await retire(run, machine, end)
  return end !== undefined
}

async function advance(
  run: Run,
  compute: Compute,
  { machine, host, liveLeases, lastUsedAt }: MachineSituation,
): Promise<Again> {
  const { id, state, retiring, retiringAt, pool } = machine
  const update = (patch: Partial<MachineRow>) =>
    run.change(null, (change) => updateMachine(change, id, patch))
  if (state === 'deleting') return remove(run, compute, machine)
  if (state === 'planned') {
    await (retiring ? run.change(null, (change) => endMachine(change, id)) : update({ state: 'creating' }))
    return 0
  }
  const waiting = liveLeases.filter(({ state }) => state === 'reserved')
  if (host && !retiring && waiting.length > 0) {
    await run.change(waiting, async (change) => {
      for (const lease of waiting) await moveIn(change, lease.id, host.id)
    })
  }
  if (state === 'creating') return create(run, compute, machine)
  if (!retiringAt) {
    const idleForMs =
      liveLeases.length > 0 ? LOOK_EVERY_MS : lastUsedAt.getTime() + pool.idleSeconds * 1000 - Date.now()
    return Math.max(250, Math.min(LOOK_EVERY_MS, idleForMs))
  }
  if (liveLeases.length > 0 && Date.now() - retiringAt.getTime() < DRAIN_MS) return 250
  await update({ state: 'deleting', operation: null })
  return 0
}

async function remove(run: Run, compute: Compute, machine: MachineRow): Promise<Again> {
  const { id, zone } = machine
  const result = machine.operation ? await compute.readOperation(zone, machine.operation) : undefined
  if (result && !result.isDone) return OPERATION_POLL_MS
  // Only the answer that there is no such instance ends it.
  const operation = await compute.delete(machine)
  const error = result?.error ? { code: result.error.code, message: result.error.message } : null
  await run.change(null, async (change) => {
    if (operation) await updateMachine(change, id, { operation, error })
    else await endMachine(change, id)
  })
  return operation ? OPERATION_POLL_MS * (error ? 10 : 1) : 0
}

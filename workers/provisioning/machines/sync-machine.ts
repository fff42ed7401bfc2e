import { billFrom } from '../../../db/cloud/billing.ts'
import type { MachineSituation } from '../../../db/cloud/machines.ts'
import { endMachine, readMachine, retireMachine, updateMachine } from '../../../db/cloud/machines.ts'
import { moveIn } from '../../../db/lifecycle/placement.ts'
import type { MachineRow } from '../../../db/schema/index.ts'
import { takeAdmissionTurn } from '../../../db/store/change.ts'
import { heartbeat } from '../../../shared/config/heartbeat.ts'
import { backoffMs } from '../../../shared/runtime/timing.ts'
import type { Again, Run, SyncJob } from '../../jobs/sync-job.ts'
import { CloudError } from '../pools/contract/cloud-error.ts'
import type { PoolDriver, Sighting, UnderWay } from '../pools/contract/driver.ts'
import type { Drivers } from '../pools/drivers.ts'
import { endOf, findEnd } from './find-end.ts'
import { chargeOverrun, keepPaid } from './payment.ts'
import { clearOut, retire } from './retire.ts'
import { noteStart } from './watch-start.ts'

const LOOK_EVERY_MS = 3000
/** How long the leases of a retiring machine get to save their work. */
const DRAIN_MS = 60_000
const EXPIRY_MARGIN_MS = 10 * 60_000

/** It has long stopped, whether or not its cloud can be asked. What is left of it is deleted as an orphan. */
function hasExpired({ confirmedAt, retiringAt, pool }: MachineRow): boolean {
  const since = confirmedAt ?? retiringAt
  return since !== null && Date.now() - since.getTime() > pool.maxRunSeconds * 1000 + EXPIRY_MARGIN_MS
}

/** A machine from its plan until its cloud is seen not to have it, or must have ended it. */
export const syncMachine = (drivers: Drivers): SyncJob => ({
  async work(run, id) {
    const situation = await readMachine(run.store.db, id)
    const { machine } = situation
    if (machine.state === 'gone') return clearOut(run, id).then(() => undefined)
    const driver = drivers(machine.pool)
    try {
      if (machine.retiring) await clearOut(run, id).then(() => chargeOverrun(run, driver, machine))
      else if (await retireIfDue(run, situation, await look(run, driver, situation))) return 0
      return await advance(run, driver, situation)
    } catch (error) {
      await noteFailure(run, machine, error)
      if (hasExpired(machine)) await run.change(null, (change) => endMachine(change, id))
      return backoffMs(machine.error ? 3 : 0, 1000, 10_000)
    }
  },
  onSetback: async () => LOOK_EVERY_MS,
})

async function noteFailure(run: Run, { id, name }: MachineRow, error: unknown): Promise<undefined> {
  if (!(error instanceof CloudError)) throw error
  const { code, message } = error
  run.log.warn({ name, cause: message }, 'a call about a machine failed')
  await run.change(null, (change) => updateMachine(change, id, { error: { code, message } }))
}

/** A machine whose host is at work speaks for itself. A cloud that cannot be asked holds up neither payment nor retirement. */
async function look(run: Run, driver: PoolDriver, { machine, host }: MachineSituation) {
  const isAtWork =
    host?.state === 'ready' && Date.now() - host.seenAt.getTime() < heartbeat(run.config).lateAfterMs
  if (machine.state !== 'running' || isAtWork) return undefined
  return driver.inspect(machine).catch((error) => noteFailure(run, machine, error))
}

async function retireIfDue(
  run: Run,
  situation: MachineSituation,
  seen: Sighting | undefined,
): Promise<boolean> {
  const { machine, host } = situation
  if (seen && !seen.end && !host) await noteStart(run, situation, seen)
  const now = seen && !host ? await readMachine(run.store.db, machine.id) : situation
  const end =
    (seen && endOf(now.machine, seen)) ??
    findEnd(now, seen?.stall, run.config, new Date()) ??
    (await keepPaid(run, now))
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
  driver: PoolDriver,
  { machine, host, liveLeases, lastUsedAt }: MachineSituation,
): Promise<Again> {
  const { id, state, retiring, retiringAt, pool } = machine
  if (state === 'deleting') {
    const step = await driver.destroy(machine)
    return step ? goOn(run, id, step) : run.change(null, (change) => endMachine(change, id)).then(() => 0)
  }
  if (state === 'planned') {
    await run.change(null, async (change) => {
      if (retiring) return endMachine(change, id)
      await billFrom(change, id, change.now)
      await updateMachine(change, id, { state: 'creating' })
    })
    return 0
  }
  const waiting = liveLeases.filter(({ state }) => state === 'reserved')
  if (host && !retiring && waiting.length > 0) {
    await run.change(waiting, async (change) => {
      for (const lease of waiting) await moveIn(change, lease.id, host.id)
    })
  }
  if (state === 'creating') return create(run, driver, machine)
  if (!retiringAt) {
    if (!host) return Math.min(LOOK_EVERY_MS, pool.refreshSeconds * 1000)
    const idleForMs =
      liveLeases.length > 0 ? LOOK_EVERY_MS : lastUsedAt.getTime() + pool.idleSeconds * 1000 - Date.now()
    return Math.max(250, Math.min(LOOK_EVERY_MS, idleForMs))
  }
  if (liveLeases.length > 0 && Date.now() - retiringAt.getTime() < DRAIN_MS) return 250
  await run.change(null, (change) => updateMachine(change, id, { state: 'deleting', operation: null }))
  return 0
}

async function goOn(run: Run, id: string, { patch, againMs }: UnderWay): Promise<Again> {
  await run.change(null, (change) => updateMachine(change, id, { error: null, ...patch }))
  return againMs
}

/** A creation is seen through even for a machine that is no longer wanted: nothing else shows that it will not appear later. */
async function create(run: Run, driver: PoolDriver, machine: MachineRow): Promise<Again> {
  const { id } = machine
  const step = await driver.create(machine)
  if (step.state === 'under-way') return goOn(run, id, step)
  if (step.state === 'failed') {
    const { code, message, shortfall } = step.error
    const isMisnamed = code === 'cloud_not_found' || code === 'cloud_name_taken'
    await retire(run, machine, { code: isMisnamed ? 'cloud_refused' : code, message, shortfall })
  }
  await run.change(null, async (change) => {
    if (step.state === 'failed') return endMachine(change, id)
    if (step.madeAt) await billFrom(change, id, step.madeAt)
    await updateMachine(change, id, {
      state: 'running',
      operation: null,
      confirmedAt: change.now,
      error: null,
    })
  })
  return 0
}

import type { MachineSituation } from '../../../db/cloud/machines.ts'
import { readMachine, retireMachine } from '../../../db/cloud/machines.ts'
import { blockRegion } from '../../../db/cloud/regions.ts'
import { moveOut } from '../../../db/lifecycle/placement.ts'
import type { MachineRow } from '../../../db/schema/index.ts'
import type { Change } from '../../../db/store/change.ts'
import { lacksSandbox } from '../../../shared/admission/choose-host.ts'
import { GLOBAL } from '../../../shared/cloud/quota.ts'
import { regionOf } from '../../../shared/config/pools.ts'
import type { Config } from '../../../shared/config/schema.ts'
import type { Failure } from '../../../shared/contracts/receipts.ts'
import { type Blocker, blockedBy } from '../../../shared/contracts/receipts.ts'
import type { ErrorCode } from '../../../shared/errors/codes.ts'
import type { Run } from '../../jobs/sync-job.ts'

/** Enough to save the work before Google deletes the VM at the end of its `maxRunSeconds`. */
const LAST_MS = 3 * 60_000
const INSERT_PATIENCE_MS = 2 * 60_000

/** Why a machine should go, if it should. */
export function findEnd(
  { machine, host, liveLeases, lastUsedAt }: MachineSituation,
  config: Config,
  now: Date,
): Failure | undefined {
  const { pool, createdAt, confirmedAt } = machine
  const since = (time: Date) => now.getTime() - time.getTime()
  const current = config.pools.find(({ name }) => name === pool.name)
  if (current?.kind !== 'gce')
    return { code: 'pool_removed', message: 'Its pool is no longer in the config.' }
  if (host && host.state !== 'ready') return { code: 'host_lost', message: `Its host is ${host.state}.` }
  if (liveLeases.length === 0 && (!host || since(lastUsedAt) >= current.idleSeconds * 1000)) {
    return { code: 'idle', message: 'No child needs it.' }
  }
  if (!confirmedAt && machine.error && since(createdAt) > INSERT_PATIENCE_MS) {
    return { code: 'cloud_unavailable', message: `A VM could not be made. ${machine.error.message}` }
  }
  if (!host && confirmedAt && since(confirmedAt) > current.joinSeconds * 1000) {
    return {
      code: 'never_joined',
      message: `A VM did not join within ${current.joinSeconds} s. Check that it can reach publicUrl.`,
    }
  }
  if (host && liveLeases.some(({ sandbox }) => lacksSandbox(host, sandbox))) {
    return { code: 'no_sandbox', message: `A VM has no sandbox: ${host.sandboxProblem}` }
  }
  if (since(createdAt) > pool.maxRunSeconds * 1000 - LAST_MS)
    return { code: 'too_old', message: 'It is near the end of its maxRunSeconds.' }
  return undefined
}

const ALWAYS = Number.POSITIVE_INFINITY

/** Causes that the next VM would meet too, and how many times in a row each is expected to pass with nobody's help. */
const BLOCKING: Partial<Record<ErrorCode, number>> = {
  cloud_quota: ALWAYS,
  cloud_stock_out: ALWAYS,
  cloud_unavailable: ALWAYS,
  never_joined: 3,
  cloud_refused: 0,
  no_sandbox: 0,
}

function toBlocker({ zone, needs }: MachineRow, { code, message }: Failure): Blocker {
  const region = regionOf(zone)
  if (code !== 'cloud_quota') return blockedBy('cloud_capacity', message, { resource: code, scope: region })
  // The details of the error have other names for the metrics than a region has. Its message has the same.
  const [, resource = null, limit] = /Quota '(\w+)' exceeded\.\s+Limit: (\d+(?:\.\d+)?)/.exec(message) ?? []
  const need = needs.find((need) => need.resource === resource)
  const scope = need?.scope ?? (/globally/.test(message) ? GLOBAL : region)
  return blockedBy('cloud_quota', message, {
    resource,
    scope,
    limit: limit ? Number(limit) : null,
    needed: need?.amount ?? null,
  })
}

/** Closes a machine to new leases. Gives what now holds back its region, if the cause does. */
export async function close(
  change: Change,
  machine: MachineRow,
  cause: Failure,
): Promise<Blocker | undefined> {
  await retireMachine(change, machine.id, cause)
  const patience = BLOCKING[cause.code]
  return patience === undefined
    ? undefined
    : blockRegion(change, machine, toBlocker(machine, cause), patience)
}

/** Closes a machine, and sends the leases that it has away. */
export async function retire(run: Run, machine: MachineRow, cause: Failure): Promise<void> {
  const blocker = await run.change(null, (change) => close(change, machine, cause))
  if (blocker) run.log.warn({ name: machine.name, cause: cause.message }, 'a VM came to nothing')
  await clearOut(run, machine.id, blocker)
}

export async function clearOut(run: Run, id: string, blocker?: Blocker): Promise<void> {
  const staying = (await readMachine(run.store.db, id)).liveLeases.filter(({ stopReason }) => !stopReason)
  if (staying.length === 0) return
  await run.change(staying, async (change) => {
    for (const lease of staying) await moveOut(change, lease.id, 'host_retired', blocker)
  })
}

import { readMachine, retireMachine } from '../../../db/cloud/machines.ts'
import { blockRegion } from '../../../db/cloud/regions.ts'
import { moveOut } from '../../../db/lifecycle/placement.ts'
import type { MachineRow } from '../../../db/schema/index.ts'
import type { Change } from '../../../db/store/change.ts'
import { GLOBAL } from '../../../shared/cloud/quota.ts'
import { regionOf } from '../../../shared/config/pools.ts'
import { type Blocker, blockedBy, type Failure } from '../../../shared/contracts/receipts.ts'
import type { ErrorCode } from '../../../shared/errors/codes.ts'
import type { Run } from '../../jobs/sync-job.ts'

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

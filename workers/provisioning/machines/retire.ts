import { readMachine, retireMachine } from '../../../db/cloud/machines.ts'
import { blockRegion } from '../../../db/cloud/regions.ts'
import { moveOut } from '../../../db/lifecycle/placement.ts'
import type { MachineRow } from '../../../db/schema/index.ts'
import type { Change } from '../../../db/store/change.ts'
import { isSameMetric } from '../../../shared/cloud/quota.ts'
import { regionOf } from '../../../shared/cloud/traits.ts'
import { type Blocker, blockedBy, type Failure } from '../../../shared/contracts/receipts.ts'
import type { ErrorCode } from '../../../shared/errors/codes.ts'
import type { Run } from '../../jobs/sync-job.ts'
import type { Shortfall } from '../pools/contract/cloud-error.ts'

type Cause = Failure & { shortfall?: Shortfall }

const ALWAYS = Number.POSITIVE_INFINITY

/** Causes that the next machine would meet too, and how many times in a row each is expected to pass with nobody's help. */
const BLOCKING: Partial<Record<ErrorCode, number>> = {
  cloud_quota: ALWAYS,
  cloud_stock_out: ALWAYS,
  cloud_unavailable: ALWAYS,
  never_joined: 3,
  unschedulable: 3,
  slow_start: 3,
  image_unavailable: 0,
  cloud_refused: 0,
  no_sandbox: 0,
}

export function toBlocker(machine: MachineRow, { code, message, shortfall = {} }: Cause): Blocker {
  const region = regionOf(machine)
  if (code !== 'cloud_quota') return blockedBy('cloud_capacity', message, { resource: code, scope: region })
  const { resource = null, limit = null, used = null } = shortfall
  const scope = shortfall.scope ?? region
  const need = machine.needs.find(isSameMetric({ resource: resource ?? '', scope }))
  const needed = shortfall.needed ?? need?.amount ?? null
  return blockedBy('cloud_quota', message, { resource, scope, limit, used, needed })
}

/** Closes a machine to new leases. Gives what now holds back its region, if the cause does. */
export async function close(change: Change, machine: MachineRow, cause: Cause): Promise<Blocker | undefined> {
  await retireMachine(change, machine.id, { code: cause.code, message: cause.message })
  const patience = BLOCKING[cause.code]
  return patience === undefined
    ? undefined
    : blockRegion(change, machine, toBlocker(machine, cause), patience)
}

/** Closes a machine, and sends the leases that it has away. */
export async function retire(run: Run, machine: MachineRow, cause: Cause): Promise<void> {
  const blocker = await run.change(null, (change) => close(change, machine, cause))
  if (blocker) run.log.warn({ name: machine.name, cause: cause.message }, 'a machine came to nothing')
  await clearOut(run, machine.id, blocker)
}

export async function clearOut(run: Run, id: string, blockedBy?: Blocker): Promise<void> {
  const { machine, liveLeases } = await readMachine(run.store.db, id)
  const staying = liveLeases.filter(({ stopReason }) => !stopReason)
  if (staying.length === 0) return
  await run.change(staying, async (change) => {
    const stopMessage = `${machine.name} is going. ${machine.retiring?.message ?? ''}`.trim()
    for (const lease of staying) await moveOut(change, lease.id, 'host_retired', { blockedBy, stopMessage })
  })
}

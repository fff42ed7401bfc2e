import type { Pool } from '../config/pools.ts'
import type { Shortage, Vitals } from '../contracts/fleet.ts'
import type { Outcome } from '../contracts/host-protocol.ts'
import { type Blocker, blockedBy } from '../contracts/receipts.ts'
import { traitsOf } from '../errors/codes.ts'

/** For the system, and for a control plane beside the host. */
const RESERVED_MB = 1024
/** A harness's share of a server is about 15 MiB. The rest is for the builds and tests that it runs. */
const SLOT_MB = 256
const OWN_SERVER_MB = 330
/** A harness spends most of its time waiting for its model. */
const SLOTS_PER_CPU = 16
/** A shortage ends only with this much to spare, so that a host at its limit does not go to and fro. */
const MARGIN = 1.1

/** How many leases a machine takes when nobody has said. */
export function countSlots({ memoryMb, cpus }: { memoryMb: number; cpus: number }, sharesServers: boolean) {
  const fitting = Math.floor((memoryMb - RESERVED_MB) / (SLOT_MB + (sharesServers ? 0 : OWN_SERVER_MB)))
  return Math.max(1, Math.min(fitting, cpus * SLOTS_PER_CPU))
}

/** One that goes on keeps its first figures, since each new one would be journalled for every child that waits. */
export function findShortage(
  { freeMemoryMb, freeDiskMb, loadPerCpu }: Vitals,
  { minFreeMemoryMb, minFreeDiskMb, maxLoadPerCpu }: Pool,
  before: Shortage | null,
): Shortage | null {
  const readings = [
    { resource: 'host_memory', limit: minFreeMemoryMb, value: freeMemoryMb },
    { resource: 'host_disk', limit: minFreeDiskMb, value: freeDiskMb },
    { resource: 'host_cpu', limit: maxLoadPerCpu, value: loadPerCpu },
  ] as const
  for (const { resource, limit, value } of readings) {
    if (limit === null || value === null) continue
    const goesOn = before?.resource === resource && before.limit === limit
    const margin = goesOn ? MARGIN : 1
    if (resource === 'host_cpu' ? value * margin > limit : value < limit * margin)
      return goesOn ? before : { resource, limit, value }
  }
  return null
}

export function explainShortage(host: string, { resource, limit, value }: Shortage): Blocker {
  const cause = {
    host_memory: `its free memory fell to ${value} MiB, and its pool's minFreeMemoryMb is ${limit}`,
    host_disk: `its free disk fell to ${value} MiB, and its pool's minFreeDiskMb is ${limit}`,
    host_cpu: `its load rose to ${value} for each CPU, and its pool's maxLoadPerCpu is ${limit}`,
  }[resource]
  return blockedBy('capacity_deferred', `The host ${host} takes no leases for now: ${cause}.`, {
    resource,
    scope: host,
    ...(resource === 'host_cpu' ? { limit, used: value } : { needed: limit }),
  })
}

export interface Faults {
  inARow: number
  /** The last one. */
  childId: string
  atMs: number
}

const TOLERATED = 2
const FIRST_REST_MS = 30_000
const LONGEST_REST_MS = 10 * 60_000

export const isHostFault = (outcome: Outcome): boolean =>
  outcome.kind === 'interrupted' ||
  (outcome.kind === 'failed' && traitsOf(outcome.error.code).isHostFault === true)

/** Leases that fail together count as one, and so do those of one child, which may itself be the cause. */
export function addFault(before: Faults | null, lease: { childId: string; createdAt: Date }, now: Date) {
  if (before && (before.childId === lease.childId || lease.createdAt.getTime() < before.atMs))
    return undefined
  const faults = { inARow: (before?.inARow ?? 0) + 1, childId: lease.childId, atMs: now.getTime() }
  const restMs = Math.min(LONGEST_REST_MS, FIRST_REST_MS * 2 ** (faults.inARow - TOLERATED - 1))
  return { faults, restsUntil: faults.inARow > TOLERATED ? new Date(now.getTime() + restMs) : null }
}

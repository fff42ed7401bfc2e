import type { ReadyHost } from '../../db/hosts/read-hosts.ts'
import type { Demand, Placement } from '../../db/leases/grant-lease.ts'
import { avoidHost } from '../../shared/admission/avoid-host.ts'
import { blockedBy } from '../../shared/contracts/receipts.ts'

/** The least loaded host of the pool that can take the lease. */
export function place(
  { pool, needsSandbox, avoidHostId, capabilities }: Demand,
  hosts: readonly ReadyHost[],
): Placement {
  const fit = hosts.filter(
    (host) =>
      host.pool === pool &&
      !(needsSandbox && host.sandboxProblem) &&
      capabilities.every((needed) => host.capabilities.includes(needed)),
  )
  const [host] = avoidHost(fit, avoidHostId)
    .filter((host) => host.used < host.slots && !host.shortage)
    .sort((a, b) => a.used / a.slots - b.used / b.slots)
  if (host) return { hostId: host.id }
  const message = `No host of the pool "${pool}" has a free slot.`
  return {
    blockedBy: blockedBy('capacity_deferred', message, { resource: 'host_slots', scope: pool, needed: 1 }),
  }
}

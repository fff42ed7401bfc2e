import { isNull } from 'drizzle-orm'
import { countUsed, isFresh } from '../../shared/cloud/quota.ts'
import { cloudOf, isSameTenant } from '../../shared/cloud/traits.ts'
import { heartbeat } from '../../shared/config/heartbeat.ts'
import { type CloudPool, cloudPools } from '../../shared/config/pools.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { QuotaView } from '../../shared/contracts/fleet.ts'
import { utcDate } from '../../shared/units/calendar.ts'
import { toUsd } from '../../shared/units/money.ts'
import { listLiveMachines } from '../cloud/machines.ts'
import { listRegions } from '../cloud/regions.ts'
import { listReadyHosts } from '../hosts/read-hosts.ts'
import { findDay } from '../ledger/holds.ts'
import { leases } from '../schema/index.ts'
import type { Db } from '../store/store.ts'

/** The limits that all dispatches share, by the names that `blockedBy.resource` gives them. */
export async function readQuota(db: Db, config: Config): Promise<QuotaView[]> {
  const now = Date.now()
  const [cloud, live, hosts, today] = await Promise.all([
    readCloudQuota(db, cloudPools(config), new Date(now)),
    db.$count(leases, isNull(leases.releasedAt)),
    listReadyHosts(db, heartbeat(config).lateAfterMs),
    findDay(db, now),
  ])
  const inPool = (name: string, field: 'slots' | 'used') =>
    hosts.reduce((sum, host) => sum + (host.pool === name ? host[field] : 0), 0)
  const { fleetConcurrency, dailyCostUsd } = config.budgets
  return [
    { resource: 'daily_cost', scope: utcDate(now), limit: dailyCostUsd, used: toUsd(today?.spent ?? 0) },
    { resource: 'fleet_concurrency', scope: null, limit: fleetConcurrency, used: live },
    ...config.pools.map(({ name }) => ({
      resource: 'host_slots',
      scope: name,
      limit: inPool(name, 'slots'),
      used: inPool(name, 'used'),
    })),
    ...cloud,
  ]
}

/** Figures that are stale are left out. Pools that share a quota list it once. */
async function readCloudQuota(db: Db, pools: readonly CloudPool[], now: Date): Promise<QuotaView[]> {
  if (pools.length === 0) return []
  const [regions, machines] = await Promise.all([listRegions(db, pools), listLiveMachines(db)])
  const views = new Map<string, QuotaView>()
  for (const pool of pools) {
    const ours = machines.filter((machine) => isSameTenant(machine.pool, pool))
    const hasOneTenant = pools.every((other) => other.kind !== pool.kind || isSameTenant(other, pool))
    const known = regions.filter((region) => region.pool === pool.name && isFresh(pool, region.readAt, now))
    for (const quota of known.flatMap(({ quotas }) => quotas)) {
      const { resource, limit } = quota
      const scope = hasOneTenant ? quota.scope : `${cloudOf(pool).tenant}/${quota.scope}`
      views.set(`${resource} ${scope}`, { resource, scope, limit, used: countUsed(quota, ours) })
    }
  }
  return [...views.values()]
}

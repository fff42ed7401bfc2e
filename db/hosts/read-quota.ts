import { count, eq, isNull } from 'drizzle-orm'
import { heartbeat } from '../../shared/config/heartbeat.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { QuotaView } from '../../shared/contracts/fleet.ts'
import { toUsd } from '../../shared/money.ts'
import { utcDate } from '../../shared/timing.ts'
import { findDay } from '../ledger/holds.ts'
import { children, dispatches, leases } from '../schema/index.ts'
import type { Db } from '../store.ts'
import { listReadyHosts } from './read-hosts.ts'

/** The limits that all dispatches share, by the names that `blockedBy.resource` gives them. */
export async function readQuota(db: Db, config: Config): Promise<QuotaView[]> {
  const now = Date.now()
  const [live, hosts, today] = await Promise.all([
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
  ]
}

export function countOpenChildren(db: Db) {
  return db
    .select({ state: children.state, n: count() })
    .from(dispatches)
    .innerJoin(children, eq(children.dispatchId, dispatches.id))
    .where(isNull(dispatches.summarizedAt))
    .groupBy(children.state)
}

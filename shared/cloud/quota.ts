import type { GcePool } from '../config/pools.ts'
import { type Blocker, blockedBy } from '../contracts/receipts.ts'

export const GLOBAL = 'global'

/** `scope` is a region, or `global`. */
interface Metric {
  resource: string
  scope: string
}

export interface Need extends Metric {
  amount: number
}

/** As Google gives it. */
export interface Reading extends Metric {
  limit: number
  usage: number
}

/** What is in use by all but this installation's machines, whose share is known from their own records. */
export interface Quota extends Metric {
  limit: number
  others: number
}

export const isSameMetric = (a: Metric) => (b: Metric) => a.resource === b.resource && a.scope === b.scope

const OWN_METRIC = ['n2', 'n2d', 't2a', 't2d', 'c2', 'c2d', 'c3', 'm1', 'm2', 'm3', 'a2']
const SHARED_METRIC = ['n1', 'e2', 'f1', 'g1', 'custom']
const DISK_METRICS = {
  'pd-standard': 'DISKS_TOTAL_GB',
  'pd-balanced': 'SSD_TOTAL_GB',
  'pd-ssd': 'SSD_TOTAL_GB',
  'hyperdisk-balanced': 'HDB_TOTAL_GB',
}

/** What one VM takes. Which quotas that is depends in part on which ones the project has. */
export function needsOf(
  pool: GcePool,
  region: string,
  cpus: number,
  known: readonly (Metric & { limit: number })[],
): Need[] {
  const need = (resource: string, amount: number, scope = region): Need => ({ resource, scope, amount })
  const ifKnown = (optional: Need) => (known.some(isSameMetric(optional)) ? [optional] : [])
  const [family = ''] = pool.machineType.split('-')
  const metric = SHARED_METRIC.includes(family)
    ? 'CPUS'
    : OWN_METRIC.includes(family)
      ? `${family.toUpperCase()}_CPUS`
      : 'CPUS_PER_VM_FAMILY'
  // Spot VMs use the standard quota until a project has been granted one of their own.
  const spot = need('PREEMPTIBLE_CPUS', cpus)
  const isSpot = pool.spot && Boolean(known.find(isSameMetric(spot))?.limit)
  return [
    ...(isSpot ? [spot] : [need(metric, cpus), ...(family === 'e2' ? ifKnown(need('E2_CPUS', cpus)) : [])]),
    ...ifKnown(need('CPUS_ALL_REGIONS', cpus, GLOBAL)),
    ...(pool.externalAddress ? [need('IN_USE_ADDRESSES', 1)] : []),
    need(DISK_METRICS[pool.diskType], pool.diskGb),
    need('INSTANCES', 1),
  ]
}

export const sumNeeds = (machines: readonly { needs: readonly Need[] }[], metric: Metric): number =>
  machines
    .flatMap(({ needs }) => needs.filter(isSameMetric(metric)))
    .reduce((sum, { amount }) => sum + amount, 0)

/**
 * Takes our own machines out of Google's figure. That surely holds the `certain` amount of theirs, and may hold up to
 * the `possible` amount, since some are just coming or going. Within that doubt, the others are taken not to have
 * changed. With nothing to go by, they are taken to use the most that they could.
 */
export function estimateOthers(
  usage: number,
  ours: { certain: number; possible: number },
  before = Number.POSITIVE_INFINITY,
): number {
  return Math.max(0, usage - ours.possible, Math.min(before, usage - ours.certain))
}

/** How many more VMs a quota has room for. */
export const countFitting = (
  pool: GcePool,
  { resource, amount }: Need,
  limit: number,
  used: number,
): number => Math.max(0, Math.floor((limit - used - (pool.headroom[resource] ?? 0)) / amount))

export const explainUnknownQuota = ({ resource, scope }: Metric): string =>
  `Google does not list the quota ${resource} for ${scope}. State its limit under the pool's "quotas".`

/** The first quota that cannot cover one more VM, or undefined when all can. */
export function findShortfall(
  pool: GcePool,
  needs: readonly Need[],
  quotas: readonly Quota[],
  ours: readonly { needs: readonly Need[] }[],
): Blocker | undefined {
  for (const need of needs) {
    const { resource, scope, amount: needed } = need
    const quota = quotas.find(isSameMetric(need))
    if (!quota) return blockedBy('quota_unknown', explainUnknownQuota(need), { resource, scope, needed })
    const { limit } = quota
    const used = quota.others + sumNeeds(ours, need)
    if (countFitting(pool, need, limit, used) > 0) continue
    const kept = pool.headroom[resource] ? `, ${pool.headroom[resource]} are kept free` : ''
    const message = `${used} of ${limit} ${resource} in ${scope} are in use${kept}, and a VM needs ${needed}.`
    return blockedBy('cloud_quota', message, { resource, scope, limit, used, needed })
  }
  return undefined
}

/** Figures that have missed several refreshes are not trusted. */
export const isFresh = (pool: GcePool, readAt: Date | null, now: Date): boolean =>
  readAt !== null && now.getTime() - readAt.getTime() < Math.max(10_000, 4 * pool.refreshSeconds * 1000)

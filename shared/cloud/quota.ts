import type { CloudPool } from '../config/pools.ts'
import { type Blocker, blockedBy } from '../contracts/receipts.ts'
import { formatQuantity, toThousandths } from '../units/quantity.ts'
import { cloudOf } from './traits.ts'

/** `scope` is a region or `global` on Compute Engine, and `namespace/name` of a ResourceQuota. */
export interface Metric {
  resource: string
  scope: string
}

export interface Need extends Metric {
  amount: number
}

/** As the cloud gives it. */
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

export const sumNeeds = (machines: readonly { needs: readonly Need[] }[], metric: Metric): number =>
  machines
    .flatMap(({ needs }) => needs.filter(isSameMetric(metric)))
    .reduce((sum, { amount }) => sum + amount, 0)

export const countUsed = (quota: Quota, ours: readonly { needs: readonly Need[] }[]): number =>
  toThousandths(quota.others + sumNeeds(ours, quota))

/**
 * Takes our own machines out of the cloud's figure. That surely holds the `certain` amount of theirs, and may hold up to
 * the `possible` amount, since some are just coming or going. Within that doubt, the others are taken not to have
 * changed. With nothing to go by, they are taken to use the most that they could.
 */
export function estimateOthers(
  usage: number,
  ours: { certain: number; possible: number },
  before = Number.POSITIVE_INFINITY,
): number {
  return toThousandths(Math.max(0, usage - ours.possible, Math.min(before, usage - ours.certain)))
}

/** How many more machines a quota has room for. */
export function countFitting(pool: CloudPool, need: Need, limit: number, used: number): number {
  const free = limit - used - cloudOf(pool).headroomOf(need.resource)
  return Math.max(0, Math.floor(Math.round(free * 1000) / Math.round(need.amount * 1000)))
}

export const explainUnknownQuota = ({ resource, scope }: Metric): string =>
  `The quota ${resource} is not listed for ${scope}. State its limit under the pool's "quotas".`

/** The first quota that cannot cover one more machine, or undefined when all can. */
export function findShortfall(
  pool: CloudPool,
  needs: readonly Need[],
  quotas: readonly Quota[],
  ours: readonly { needs: readonly Need[] }[],
): Blocker | undefined {
  const { noun, headroomOf } = cloudOf(pool)
  for (const need of needs) {
    const { resource, scope, amount: needed } = need
    const quota = quotas.find(isSameMetric(need))
    if (!quota) return blockedBy('quota_unknown', explainUnknownQuota(need), { resource, scope, needed })
    const [{ limit }, used] = [quota, countUsed(quota, ours)]
    if (countFitting(pool, need, limit, used) > 0) continue
    const show = (amount: number) => formatQuantity(resource, amount)
    const kept = headroomOf(resource) ? `, ${show(headroomOf(resource))} are kept free` : ''
    const message = `${show(used)} of ${show(limit)} ${resource} in ${scope} are in use${kept}, and a ${noun} needs ${show(needed)}.`
    return blockedBy('cloud_quota', message, { resource, scope, limit, used, needed })
  }
  return undefined
}

/** Figures that have missed several refreshes are not trusted. */
export const isFresh = (pool: CloudPool, readAt: Date | null, now: Date): boolean =>
  readAt !== null && now.getTime() - readAt.getTime() < Math.max(10_000, 4 * pool.refreshSeconds * 1000)

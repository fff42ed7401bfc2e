import { and, eq, isNull, lt, ne, or, sql } from 'drizzle-orm'
import { regionOf } from '../../shared/cloud/traits.ts'
import type { CloudPool } from '../../shared/config/pools.ts'
import type { Blocker } from '../../shared/contracts/receipts.ts'
import { digestOfJson } from '../../shared/runtime/digest.ts'
import { type MachineRow, type RegionRow, regions } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { ago } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

const LONGEST_BLOCK_MS = 10 * 60_000

const is = (pool: CloudPool, region: string) => and(eq(regions.pool, pool.name), eq(regions.region, region))
const isCurrent = (pool: CloudPool, region: string) =>
  and(is(pool, region), eq(regions.digest, digestOfJson(pool)))

/** Only what was learnt under the pools' present settings. */
export async function listRegions(db: Db, pools: readonly CloudPool[]): Promise<RegionRow[]> {
  const digests = pools.map(digestOfJson)
  return pools.length === 0
    ? []
    : (await db.select().from(regions)).filter(({ digest }) => digests.includes(digest))
}

/** The region's row, if a refresh is due and no other worker has begun it. */
export async function takeRefresh(db: Db, pool: CloudPool, region: string): Promise<RegionRow | undefined> {
  const digest = digestOfJson(pool)
  await db.delete(regions).where(and(is(pool, region), ne(regions.digest, digest)))
  const [row] = await db
    .insert(regions)
    .values({ pool: pool.name, region, digest, quotas: [], triedAt: sql`now()` })
    .onConflictDoUpdate({
      target: [regions.pool, regions.region],
      set: { triedAt: sql`now()` },
      setWhere: or(isNull(regions.triedAt), lt(regions.triedAt, ago(pool.refreshSeconds * 1000))),
    })
    .returning()
  return row
}

export async function updateRegion(
  db: Db,
  pool: CloudPool,
  region: string,
  patch: Partial<RegionRow>,
): Promise<void> {
  await db.update(regions).set(patch).where(isCurrent(pool, region))
}

/**
 * Holds new machines back in a machine's region, for longer each time. Machines that fail together count as one. After
 * `patience` failures in a row no time is promised, though machines are still tried.
 */
export async function blockRegion(
  { tx, now }: Change,
  { pool, zone }: MachineRow,
  why: Blocker,
  patience: number,
) {
  const here = isCurrent(pool, regionOf({ pool, zone }))
  const [row] = await tx.select().from(regions).where(here)
  if (row?.block && row.blockedUntil && row.blockedUntil > now) return row.block
  const strikes = (row?.strikes ?? 0) + 1
  const blockedUntil = new Date(
    now.getTime() + Math.min(LONGEST_BLOCK_MS, pool.refreshSeconds * 1000 * 2 ** strikes),
  )
  const block = { ...why, retryAt: strikes <= patience ? blockedUntil.toISOString() : null }
  await tx.update(regions).set({ block, blockedUntil, strikes, triedAt: null }).where(here)
  return block
}

/** Whether machines have failed in this one's region so often that it needs a person. */
export async function isGivenUp(db: Db, machine: MachineRow): Promise<boolean> {
  const [row] = await db
    .select()
    .from(regions)
    .where(isCurrent(machine.pool, regionOf(machine)))
  return row?.block?.code === 'cloud_capacity' && row.block.retryAt === null
}

export const unblockRegion = ({ tx }: Change, { pool, zone }: MachineRow) =>
  updateRegion(tx, pool, regionOf({ pool, zone }), { block: null, blockedUntil: null, strikes: 0 })

import { gte, sql } from 'drizzle-orm'
import type { Throughput } from '../../shared/contracts/lanes.ts'
import { ledger } from '../schema/index.ts'
import type { Db } from '../store/store.ts'

const STEPS = 60

/** The ledger's last minutes in equal steps, of which the last is still filling. */
export async function readThroughput(
  db: Db,
  lanes: string[],
  minutes: number,
  now: number,
): Promise<Throughput> {
  const stepMs = (minutes * 60_000) / STEPS
  const start = (Math.floor(now / stepMs) - STEPS + 1) * stepMs
  const ended = (outcomes: string[]) =>
    sql`count(*) filter (where ${ledger.outcome} in ${outcomes})`.mapWith(Number)
  const rows = await db
    .select({
      lane: ledger.lane,
      step: sql`floor((extract(epoch from ${ledger.createdAt}) * 1000 - ${start}::bigint) / ${stepMs}::int)`.mapWith(
        Number,
      ),
      served: ended(['succeeded']),
      failed: ended(['refused', 'broken', 'orphaned']),
      budgetPerMinute: sql<number | null>`avg(${ledger.budgetPerMinute})`,
    })
    .from(ledger)
    .where(gte(ledger.createdAt, new Date(start)))
    .groupBy(sql`1, 2`)
  const found = new Map(rows.map((row) => [`${row.step} ${row.lane}`, row]))
  const stepsOf = (lane: string) =>
    Array.from({ length: STEPS }, (_, step) => {
      const { served = 0, failed = 0, budgetPerMinute = null } = found.get(`${step} ${lane}`) ?? {}
      return { at: new Date(start + step * stepMs).toISOString(), served, failed, budgetPerMinute }
    })
  return { stepSeconds: stepMs / 1000, lanes: lanes.map((lane) => ({ lane, steps: stepsOf(lane) })) }
}

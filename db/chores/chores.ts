import { and, eq, lte, sql } from 'drizzle-orm'
import type { Change } from '../change.ts'
import { fromNow } from '../fragments.ts'
import type { ChoreQueue } from '../redis/queues.ts'
import { type ChoreRow, chores } from '../schema/index.ts'
import type { Db } from '../store.ts'

const is = ({ queue, id }: Pick<ChoreRow, 'queue' | 'id'>) => and(eq(chores.queue, queue), eq(chores.id, id))

/** Has a worker look at something now. A chore that is failing keeps its wait, unless `afresh`. */
export async function callChore(
  change: Change,
  queue: ChoreQueue,
  id: string,
  { afresh = false } = {},
): Promise<void> {
  const wakeAt = sql`case when ${chores.failures} > 0 then ${chores.wakeAt} else now() end`
  await change.tx
    .insert(chores)
    .values({ queue, id })
    .onConflictDoUpdate({
      target: [chores.queue, chores.id],
      set: {
        calls: sql`${chores.calls} + 1`,
        ...(afresh ? { wakeAt: sql`now()`, failures: 0 } : { wakeAt }),
      },
    })
  change.wake({ queue, id })
}

export async function findDueChore(db: Db, queue: ChoreQueue, id: string): Promise<ChoreRow | undefined> {
  const isDue = lte(chores.wakeAt, fromNow(1))
  const [row] = await db
    .select()
    .from(chores)
    .where(and(is({ queue, id }), isDue))
  return row
}

/** Sets when the chore is next due, or ends it. A call that came while it ran is not lost, unless it failed. */
export async function finishChore(db: Db, chore: ChoreRow, againInMs: number | undefined, failures: number) {
  const isUncalled = eq(chores.calls, chore.calls)
  if (againInMs === undefined) await db.delete(chores).where(and(is(chore), isUncalled))
  const later = fromNow(againInMs ?? 0)
  const wakeAt = failures > 0 ? later : sql`case when ${isUncalled} then ${later} else now() end`
  await db.update(chores).set({ wakeAt, failures }).where(is(chore))
}

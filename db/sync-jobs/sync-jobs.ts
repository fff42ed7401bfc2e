import { and, eq, lte, sql } from 'drizzle-orm'
import type { SyncQueue } from '../redis/queues.ts'
import { type SyncJobRow, syncJobs } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { fromNow } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

const is = ({ queue, id }: Pick<SyncJobRow, 'queue' | 'id'>) =>
  and(eq(syncJobs.queue, queue), eq(syncJobs.id, id))

/** Has a worker look at something now. A sync job that is failing keeps its wait, unless `afresh`. */
export async function requestSync(
  change: Change,
  queue: SyncQueue,
  id: string,
  { afresh = false } = {},
): Promise<void> {
  const wakeAt = sql`case when ${syncJobs.failures} > 0 then ${syncJobs.wakeAt} else now() end`
  await change.tx
    .insert(syncJobs)
    .values({ queue, id })
    .onConflictDoUpdate({
      target: [syncJobs.queue, syncJobs.id],
      set: {
        calls: sql`${syncJobs.calls} + 1`,
        ...(afresh ? { wakeAt: sql`now()`, failures: 0 } : { wakeAt }),
      },
    })
  change.wake({ queue, id })
}

/** Sees to it that a sync job goes on, and leaves its next time as it is. */
export async function keepSync({ tx }: Change, queue: SyncQueue, id: string): Promise<void> {
  await tx
    .insert(syncJobs)
    .values({ queue, id })
    .onConflictDoUpdate({ target: [syncJobs.queue, syncJobs.id], set: { calls: sql`${syncJobs.calls} + 1` } })
}

export async function findDueSyncJob(db: Db, queue: SyncQueue, id: string): Promise<SyncJobRow | undefined> {
  const isDue = lte(syncJobs.wakeAt, fromNow(1))
  const [row] = await db
    .select()
    .from(syncJobs)
    .where(and(is({ queue, id }), isDue))
  return row
}

/** Sets when the sync job is next due, or ends it. A call that came while it ran is not lost, unless it failed. */
export async function finishSyncJob(
  db: Db,
  job: SyncJobRow,
  againInMs: number | undefined,
  failures: number,
) {
  const isUncalled = eq(syncJobs.calls, job.calls)
  if (againInMs === undefined) await db.delete(syncJobs).where(and(is(job), isUncalled))
  const later = fromNow(againInMs ?? 0)
  const wakeAt = failures > 0 ? later : sql`case when ${isUncalled} then ${later} else now() end`
  await db.update(syncJobs).set({ wakeAt, failures }).where(is(job))
}

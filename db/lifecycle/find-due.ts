import { and, eq, isNotNull, isNull, lte, ne, notInArray, or } from 'drizzle-orm'
import { FINAL_STATES } from '../../shared/contracts/phases.ts'
import { children, dispatches, syncJobs } from '../schema/index.ts'
import type { Db } from '../store/store.ts'

export const hasOpenDispatchBeside = async (db: Db, repository: string): Promise<boolean> =>
  (await db.$count(dispatches, and(isNull(dispatches.finishedAt), ne(dispatches.repository, repository)))) > 0

/** Whether there is a claim, a pull request, a watch or a machine to look after, which workers cannot do without its config. */
export const hasOutsideDuties = async (db: Db): Promise<boolean> =>
  (await db.$count(syncJobs, notInArray(syncJobs.queue, ['forge', 'lookouts']))) > 0

const BATCH = 1000

/** Everything that should have had a job look at it by `time`. */
export async function findDue(db: Db, time: Date) {
  const [dueChildren, dueSyncJobs, openDispatches] = await Promise.all([
    db
      .select({ id: children.id, dispatchId: children.dispatchId, state: children.state })
      .from(children)
      .where(lte(children.wakeAt, time))
      .limit(BATCH),
    db
      .select({ queue: syncJobs.queue, id: syncJobs.id })
      .from(syncJobs)
      .where(lte(syncJobs.wakeAt, time))
      .orderBy(syncJobs.wakeAt)
      .limit(BATCH),
    db
      .select({ id: dispatches.id, state: dispatches.state })
      .from(dispatches)
      .where(and(isNull(dispatches.summarizedAt), lte(dispatches.createdAt, time))),
  ])
  return { dueChildren, dueSyncJobs, openDispatches }
}

/** The children of a dispatch whose jobs have not run to their end. */
export async function listJobChildren(db: Db, dispatchId: string): Promise<string[]> {
  const isOpen = or(notInArray(children.state, [...FINAL_STATES]), isNotNull(children.wakeAt))
  const rows = await db
    .select({ id: children.id })
    .from(children)
    .where(and(eq(children.dispatchId, dispatchId), isOpen))
  return rows.map(({ id }) => id)
}

/** Notes that a final child's job has nothing more to do. */
export async function clearWake(db: Db, childId: string): Promise<void> {
  await db.update(children).set({ wakeAt: null }).where(eq(children.id, childId))
}

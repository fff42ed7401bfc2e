import { and, eq, isNotNull, isNull, lte, notInArray, or } from 'drizzle-orm'
import { FINAL_STATES } from '../../shared/lifecycle.ts'
import { children, chores, dispatches } from '../schema/index.ts'
import type { Db } from '../store.ts'

const BATCH = 1000

/** Everything that should have had a job look at it by `time`. */
export async function findDue(db: Db, time: Date) {
  const [dueChildren, dueChores, openDispatches] = await Promise.all([
    db
      .select({ id: children.id, dispatchId: children.dispatchId, state: children.state })
      .from(children)
      .where(lte(children.wakeAt, time))
      .limit(BATCH),
    db
      .select({ queue: chores.queue, id: chores.id })
      .from(chores)
      .where(lte(chores.wakeAt, time))
      .orderBy(chores.wakeAt)
      .limit(BATCH),
    db
      .select({ id: dispatches.id, state: dispatches.state })
      .from(dispatches)
      .where(and(isNull(dispatches.summarizedAt), lte(dispatches.createdAt, time))),
  ])
  return { dueChildren, dueChores, openDispatches }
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

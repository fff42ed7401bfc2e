import { and, desc, eq, ne, sql } from 'drizzle-orm'
import { snapshot } from '../../shared/contracts/chat.ts'
import { getBlob } from '../checkpoints/blobs.ts'
import { findCheckpoint, getSource } from '../checkpoints/restore-work.ts'
import { getGoal } from '../goals/goals.ts'
import type { ChildRow } from '../schema/index.ts'
import {
  attempts,
  budgetAccounts,
  checkpoints,
  children,
  dependencies,
  type LeaseRow,
  leases,
} from '../schema/index.ts'
import { findLastCompleted, getChildRow, getDispatchRow, getTask } from '../store/rows.ts'
import { isAmong, only } from '../store/sql.ts'
import type { Db } from '../store/store.ts'
import { readSteering } from './steering.ts'

/** What has been used of a child's deadline before its present attempt. */
const workedMs =
  sql`(select "children".preceded_ms + coalesce(sum(a.worked_ms), 0) from ${attempts} a where a.child_id = "children".id)`.mapWith(
    Number,
  )

export const readWorkedMs = async (db: Db, childId: string): Promise<number> =>
  (await db.select({ workedMs }).from(children).where(eq(children.id, childId)))[0]?.workedMs ?? 0

export async function notePreceding(db: Db, childId: string): Promise<void> {
  const before = await db
    .select({ workedMs })
    .from(dependencies)
    .innerJoin(children, eq(children.id, dependencies.dependsOnId))
    .where(and(eq(dependencies.childId, childId), eq(dependencies.kind, 'start')))
  if (before.length === 0) return
  await db
    .update(children)
    .set({ precededMs: Math.max(...before.map(({ workedMs }) => workedMs)) })
    .where(eq(children.id, childId))
}

/** That of the attempt before this one, which may have been of the child that this one continues. */
async function findFailureLog(db: Db, { id, continues, attemptId }: ChildRow): Promise<string | null> {
  const [last] = await db
    .select({ outcome: leases.outcome })
    .from(leases)
    .where(
      and(isAmong(leases.childId, continues ? [id, continues] : [id]), ne(leases.attemptId, attemptId ?? id)),
    )
    .orderBy(desc(leases.serial))
    .limit(1)
  return (last?.outcome?.kind === 'worked' && last.outcome.log) || null
}

/** All that a lease's packet and brief are made from. */
export async function readSources(db: Db, lease: LeaseRow) {
  const [dispatch, child, task, checkpoint, steeringOf, awaited] = await Promise.all([
    getDispatchRow(db, lease.dispatchId),
    getChildRow(db, lease.childId),
    getTask(db, lease.childId),
    findCheckpoint(db, lease.childId),
    readSteering(db, [lease.childId]),
    db
      .select({
        kind: dependencies.kind,
        continues: children.continues,
        taskId: children.taskId,
        title: children.title,
        state: children.state,
        result: children.result,
        error: children.error,
        work: checkpoints.manifest,
        workedMs,
      })
      .from(dependencies)
      .innerJoin(children, eq(children.id, dependencies.dependsOnId))
      .leftJoin(checkpoints, eq(checkpoints.childId, children.id))
      .where(eq(dependencies.childId, lease.childId))
      .orderBy(children.position),
  ])
  // A retry that came to nothing does not take the task's earlier work out of an integration.
  for (const one of awaited.filter(({ kind, state }) => kind === 'integrated' && state !== 'completed')) {
    const earlier = await findLastCompleted(db, one.continues)
    const work = earlier && (await findCheckpoint(db, earlier.id))?.manifest
    if (work) Object.assign(one, { state: earlier.state, result: earlier.result, error: null, work })
  }
  const delegatorId = child.level > 0 ? child.parentId : null
  return {
    lease,
    dispatch,
    child: { ...child, model: lease.model },
    task,
    goal: dispatch.goalId ? await getGoal(db, dispatch.goalId) : undefined,
    account: only(await db.select().from(budgetAccounts).where(eq(budgetAccounts.id, dispatch.accountId))),
    checkpoint,
    failureLog: child.feedback ? await findFailureLog(db, child) : null,
    trustedCommit: dispatch.followsUp ? (await getSource(db, child.id)).trustedCommit : undefined,
    /** Where the harness that delegated it stands. */
    delegator: delegatorId ? (await findCheckpoint(db, delegatorId))?.manifest : undefined,
    workedMs: delegatorId ? await readWorkedMs(db, child.id) : 0,
    dependencies: awaited.filter(({ kind }) => kind === 'start'),
    intake: awaited.filter(({ kind }) => kind !== 'start'),
    snapshot: snapshot.parse(JSON.parse(String(await getBlob(db, dispatch.snapshotDigest)))),
    messages: steeringOf(lease.childId),
  }
}
export type Sources = Awaited<ReturnType<typeof readSources>>

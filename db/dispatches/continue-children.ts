import { and, eq, not, or, sql } from 'drizzle-orm'
import type { Task } from '../../shared/contracts/dispatch-request.ts'
import type { CheckpointManifest } from '../../shared/contracts/host-protocol.ts'
import type { Decision, Failure } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { chooseUnfinished, INHERITED, pickUp } from '../../shared/lifecycle/continuation.ts'
import { SETTLED_NOTICE } from '../../shared/lifecycle/settled.ts'
import { clip } from '../../shared/text/text.ts'
import { setHead } from '../checkpoints/advance-checkpoint.ts'
import { wantClaim } from '../forges/claims.ts'
import { addSteering, readSteering } from '../leases/steering.ts'
import type { NewChild } from '../lifecycle/add-children.ts'
import { addChildren, addDecisions } from '../lifecycle/add-children.ts'
import { readHistories } from '../receipts/read-children.ts'
import type { ChildRow, DispatchRow } from '../schema/index.ts'
import { checkpoints, children, dependencies, publications, tasks } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { withDefaults } from '../store/rows.ts'
import { insertMany, isAmong, pick } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

const member = { id: children.id, taskId: children.taskId, state: children.state, result: children.result }

/** Gives, for each of these children, the resumes and retries that it has had, in order. */
export async function readContinuations(db: Db, childIds: string[]) {
  const nextOf = new Map<string | null, Pick<ChildRow, keyof typeof member>>()
  for (let ids = childIds; ids.length > 0; ) {
    const rows = await db
      .select({ ...member, continues: children.continues })
      .from(children)
      .where(isAmong(children.continues, ids))
    for (const { continues, ...next } of rows) nextOf.set(continues, next)
    ids = rows.map(({ id }) => id)
  }
  return function laterOf(id: string): Pick<ChildRow, keyof typeof member>[] {
    const next = nextOf.get(id)
    return next ? [next, ...laterOf(next.id)] : []
  }
}

/** The children of a dispatch that a resume, or the retry of one of them, would continue. */
export async function loadUnfinished(db: Db, dispatchId: string, retriedId?: string) {
  const rows = await db
    .select({
      child: children,
      task: tasks.task,
      manifest: checkpoints.manifest,
      publication: publications.state,
    })
    .from(children)
    .innerJoin(tasks, eq(tasks.childId, children.id))
    .leftJoin(checkpoints, eq(checkpoints.childId, children.id))
    .leftJoin(publications, eq(publications.childId, children.id))
    .where(
      and(
        eq(children.dispatchId, dispatchId),
        or(not(children.isPruned), retriedId ? eq(children.id, retriedId) : undefined),
      ),
    )
    .orderBy(children.position)
  const ids = rows.map(({ child }) => child.id)
  const edges = await db
    .select({ ...member, childId: dependencies.childId, kind: dependencies.kind })
    .from(dependencies)
    .innerJoin(children, eq(children.id, dependencies.dependsOnId))
    .where(isAmong(dependencies.childId, ids))
  return chooseUnfinished(
    rows,
    edges,
    await readContinuations(db, [...ids, ...edges.map(({ id }) => id)]),
    retriedId,
  )
}

interface Heir {
  from: ChildRow
  task: Task
  /** The checkpoint that it starts from. */
  manifest: CheckpointManifest | null
  /** What it has instead of, or beside, what it inherits. */
  own: Partial<NewChild>
}

/** The one way in which a child goes on from another, whatever the origin of its dispatch. Gives the new ids by task id. */
export async function addHeirs(
  change: Change,
  dispatch: Pick<DispatchRow, 'id' | 'conversationId'>,
  heirs: readonly Heir[],
  known?: ReadonlyMap<string, string>,
): Promise<Map<string, string>> {
  const { tx } = change
  const gone = heirs.find(({ from }) => from.isPruned)
  if (gone) {
    throw new OxfleetError(
      'work_expired',
      `"${clip(gone.task.id, 100)}" cannot go on. ${SETTLED_NOTICE} Dispatch it anew.`,
    )
  }
  const added = heirs.map(({ from, task, own }) => ({ ...pick(from, INHERITED.child), task, ...own }))
  const ids = await addChildren(change, dispatch, added, known)
  const oldIds = heirs.map(({ from }) => from.id)
  const [steeringOf, historyOf] = await Promise.all([readSteering(tx, oldIds), readHistories(tx, oldIds)])
  const decided: (Decision & { childId: string })[] = []
  for (const { from, task, manifest } of heirs) {
    const child = {
      id: ids.get(task.id) ?? '',
      dispatchId: dispatch.id,
      conversationId: dispatch.conversationId,
    }
    if (manifest) await setHead(change, { ...child, childId: child.id }, manifest)
    for (const message of steeringOf(from.id)) await addSteering(change, child, message)
    decided.push(...historyOf(from.id).decisions.map((decision) => ({ ...decision, childId: child.id })))
  }
  await addDecisions(change, decided)
  return ids
}

/** Puts unfinished children into the dispatch that resumes or retries them. */
export async function continueChildren(
  change: Change,
  dispatch: Pick<DispatchRow, 'id' | 'conversationId' | 'defaults' | 'followsUp'>,
  { unfinished, known, delegated }: Awaited<ReturnType<typeof loadUnfinished>>,
  retried?: {
    id: string
    guidance: Failure | undefined
    pullRequestId: string | undefined
    newerBase: string | undefined
  },
): Promise<void> {
  const { tx } = change
  // Whatever builds on the work would lack the newer base.
  const isBuiltOn = retried && (await tx.$count(dependencies, eq(dependencies.dependsOnId, retried.id))) > 0
  const heirs = unfinished.map((row) => {
    const { child, task, manifest, publication } = row
    const { guidance, pullRequestId, newerBase } = (child.id === retried?.id && retried) || {}
    const own = {
      ...pickUp(row, guidance),
      continues: child.id,
      ...(newerBase && manifest && !isBuiltOn && { baseCommit: newerBase }),
      // An integration that has more to merge makes a branch of its own.
      pullRequestId: pullRequestId ?? (publication === 'published' ? null : child.pullRequestId),
    }
    return { from: child, task: withDefaults(task, dispatch.defaults), manifest, own }
  })
  const ids = await addHeirs(change, dispatch, heirs, known)
  const heirOf = new Map(heirs.map(({ from, task }) => [from.id, ids.get(task.id) ?? '']))
  await insertMany(
    tx,
    dependencies,
    delegated.map(({ childId, taskId, id, kind }) => ({
      childId: heirOf.get(childId) ?? '',
      dependsOnId: ids.get(taskId) ?? id,
      kind,
    })),
  )
  // An integration that has not ended, in any dispatch, now waits for the continuations.
  await tx.execute(sql`
    update ${dependencies} d set depends_on_id = heir.id from ${children} heir, ${children} integration
    where heir.dispatch_id = ${dispatch.id} and d.depends_on_id = heir.continues and d.kind = 'integrated'
      and integration.id = d.child_id and integration.finished_at is null`)
  // A follow-up works under the claim of the child that it follows.
  for (const { from } of dispatch.followsUp ? [] : heirs)
    if (from.issue)
      await wantClaim(change, dispatch, { issue: from.issue.number, childId: heirOf.get(from.id) })
}

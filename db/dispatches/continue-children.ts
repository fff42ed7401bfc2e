import { randomUUID } from 'node:crypto'
import { eq, sql } from 'drizzle-orm'
import { alias } from 'drizzle-orm/pg-core'
import type { Budgets } from '../../shared/config/schema.ts'
import type { BudgetChange } from '../../shared/contracts/dispatch-request.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { isFinal } from '../../shared/lifecycle.ts'
import type { Change } from '../change.ts'
import { wantClaim } from '../forges/claims.ts'
import { uuids } from '../fragments.ts'
import { insertMany } from '../insert-many.ts'
import { setHead } from '../leases/advance-checkpoint.ts'
import {
  type CheckpointRow,
  type ChildRow,
  checkpoints,
  children,
  type DispatchRow,
  dependencies,
  publications,
  tasks,
} from '../schema/index.ts'
import type { Db } from '../store.ts'
import { addChildren } from './add-children.ts'
import { applyBudgets } from './change-budgets.ts'
import type { Idempotency } from './claim-key.ts'
import { insertSuccessor } from './create-dispatch.ts'
import { withDefaults } from './read-children.ts'
import { addSteering, readSteering } from './steer.ts'

type Latest = Pick<ChildRow, 'id' | 'state'>

/** For each child that was resumed or retried, the last in that line. */
export async function findContinuations(db: Db, childIds: string[]): Promise<Map<string, Latest>> {
  const found = new Map<string, Latest>()
  for (let firstOf = new Map(childIds.map((id) => [id, id])); firstOf.size > 0; ) {
    const rows = await db
      .select({ id: children.id, state: children.state, continues: children.continues })
      .from(children)
      .where(sql`${children.continues} = any(${uuids([...firstOf.keys()])})`)
    const next = new Map<string, string>()
    for (const { continues, ...latest } of rows) {
      const first = firstOf.get(continues ?? '') ?? ''
      found.set(first, latest)
      next.set(latest.id, first)
    }
    firstOf = next
  }
  return found
}

/**
 * The children that go on, which are `one` or else all that are unfinished, with their sub-tasks. Work that was accepted but
 * could not be published is unfinished too, and needs no model to finish.
 */
export async function sortChildren(db: Db, dispatchId: string, one?: ChildRow) {
  const rows = await db
    .select({ child: children, task: tasks.task, head: checkpoints, publication: publications.state })
    .from(children)
    .innerJoin(tasks, eq(tasks.childId, children.id))
    .leftJoin(checkpoints, eq(checkpoints.childId, children.id))
    .leftJoin(publications, eq(publications.childId, children.id))
    .where(eq(children.dispatchId, dispatchId))
    .orderBy(children.position)
  const needed = alias(children, 'needed')
  const edges = await db
    .select({
      parent: children.taskId,
      kind: dependencies.kind,
      taskId: needed.taskId,
      id: needed.id,
      state: needed.state,
    })
    .from(dependencies)
    .innerJoin(children, eq(children.id, dependencies.childId))
    .innerJoin(needed, eq(needed.id, dependencies.dependsOnId))
    .where(eq(children.dispatchId, dispatchId))
  const later = await findContinuations(db, [
    ...rows.map(({ child }) => child.id),
    ...edges.map(({ id }) => id),
  ])
  const retried = new Set(rows.flatMap(({ child }) => (later.has(child.id) ? child.taskId : [])))

  const resumed = new Map<string, (typeof rows)[number]>()
  // A parent comes before its sub-tasks, and an integration after the tasks that it merges.
  for (const row of rows) {
    const { child, task, publication } = row
    const parent = task.parent === undefined ? undefined : resumed.get(task.parent)
    const isWanted =
      task.parent === undefined ? !one : parent && !parent.head?.manifest.tookIn?.includes(task.id)
    const hasMoreToMerge =
      task.joins?.kind === 'integrated' && task.joins.taskIds.some((id) => resumed.has(id) || retried.has(id))
    const isUnfinished = child.state !== 'completed' || publication === 'failed' || hasMoreToMerge
    if (child.id === one?.id || (isWanted && isUnfinished && isFinal(child.state) && !later.has(child.id)))
      resumed.set(task.id, row)
  }

  const others = edges
    .filter(({ taskId }) => !resumed.has(taskId))
    .map((edge) => ({ ...edge, ...later.get(edge.id) }))
  const isLost = ({ parent, kind, state }: (typeof others)[number]) =>
    resumed.has(parent) && kind === 'start' && isFinal(state) && state !== 'completed'
  return {
    unfinished: [...resumed.values()],
    done: new Map(others.map(({ taskId, id }) => [taskId, id])),
    lacking: others.find(isLost)?.taskId,
    delegated: edges.filter(({ kind }) => kind === 'delegated'),
  }
}

interface Retried {
  id: string
  feedback: Failure | undefined
  pullRequestId: string | undefined
}

/** Makes the dispatch in which they go on, each from its checkpoint. */
export async function continueChildren(
  change: Change,
  old: DispatchRow,
  { unfinished, done, delegated }: Awaited<ReturnType<typeof sortChildren>>,
  { idempotencyKey, requestDigest, budgets }: Idempotency & { budgets: BudgetChange },
  limits: Budgets,
  retried?: Retried,
) {
  const { tx } = change
  const { resumes, followsUp } = old
  const dispatch = await insertSuccessor(change, old, {
    id: randomUUID(),
    resumes,
    followsUp,
    idempotencyKey,
    requestDigest,
  })
  await applyBudgets(change, dispatch, budgets, limits)
  const added = unfinished.map(({ child, task, head, publication }) => {
    const own = child.id === retried?.id ? retried : undefined
    const { position, issue, baseCommit, wave, chain, level, profile, model, wish, authors, capAccountId } =
      child
    return {
      ...{ position, issue, baseCommit, wave, chain, level, profile, model, wish, authors, capAccountId },
      task: withDefaults(task, old.defaults),
      continues: child.id,
      wire: child.wire,
      // An integration that has more to merge makes a branch of its own.
      pullRequestId: own?.pullRequestId ?? (publication === 'published' ? null : child.pullRequestId),
      ...whereItStands(child, head, own?.feedback),
    }
  })
  const ids = await addChildren(change, dispatch, added, done)
  await insertMany(
    tx,
    dependencies,
    delegated.flatMap(({ parent, taskId, id }) => {
      const childId = ids.get(parent)
      return childId ? [{ childId, dependsOnId: ids.get(taskId) ?? id, kind: 'delegated' as const }] : []
    }),
  )
  const steeringOf = await readSteering(
    tx,
    unfinished.map(({ child }) => child.id),
  )
  const place = { conversationId: dispatch.conversationId, dispatchId: dispatch.id }
  for (const { child, task, head } of unfinished) {
    const childId = ids.get(task.id)
    if (!childId) continue
    // A follow-up works under the claim of the child that it follows.
    if (child.issue && !followsUp) await wantClaim(change, dispatch, { issue: child.issue.number, childId })
    if (head) await setHead(change, { ...place, childId }, head.manifest)
    for (const message of steeringOf(child.id)) await addSteering(change, { ...place, id: childId }, message)
  }
  return dispatch
}

function whereItStands(
  child: ChildRow,
  head: CheckpointRow | null,
  guidance: Failure | undefined,
): Pick<ChildRow, 'feedback' | 'stage' | 'question' | 'alreadyDone'> {
  const isProof = child.terms.action === 'verify'
  if (isProof || guidance)
    return {
      feedback: isProof ? null : (guidance ?? null),
      stage: isProof ? 'check' : 'work',
      question: null,
      alreadyDone: null,
    }
  // A complaint needs work to be about, and is not made again once an attempt has taken it up.
  const feedback =
    head &&
    (child.state === 'failed' && child.error?.code !== 'nothing_to_merge'
      ? child.error
      : head.manifest.attemptId === child.attemptId
        ? null
        : child.feedback)
  const isReturned = child.forPeers && (child.stage !== 'work' || child.state === 'completed') && !feedback
  return {
    feedback,
    stage: isReturned ? 'check' : 'work',
    question: child.question,
    alreadyDone: child.alreadyDone,
  }
}

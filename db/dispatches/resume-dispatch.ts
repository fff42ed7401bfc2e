import { randomUUID } from 'node:crypto'
import { eq } from 'drizzle-orm'
import { alias } from 'drizzle-orm/pg-core'
import type { Budgets } from '../../shared/config/schema.ts'
import type { BudgetChange } from '../../shared/contracts/dispatch-request.ts'
import { OxfleetError } from '../../shared/errors.ts'
import { isFinal } from '../../shared/lifecycle.ts'
import { toUsd } from '../../shared/money.ts'
import { change } from '../change.ts'
import { wantClaim } from '../forges/claims.ts'
import { insertMany } from '../insert-many.ts'
import { setHead } from '../leases/advance-checkpoint.ts'
import {
  budgetAccounts,
  type CheckpointRow,
  type ChildRow,
  checkpoints,
  children,
  dependencies,
  dispatches,
  publications,
  tasks,
} from '../schema/index.ts'
import { type Db, only, type Store } from '../store.ts'
import { addChildren } from './add-children.ts'
import { applyBudgets } from './change-budgets.ts'
import { claimKey, type Idempotency, type Made } from './claim-key.ts'
import { insertDispatch } from './create-dispatch.ts'
import { withDefaults } from './read-children.ts'
import { getDispatch, getDispatchRow } from './read-dispatches.ts'
import { addSteering, readSteering } from './steer.ts'

const conflict = (code: string, message: string) => new OxfleetError(code, message, { status: 409 })

/**
 * Continues a final dispatch's unfinished children, from their checkpoints, in a new one on the same budget account.
 */
export async function resumeDispatch(
  store: Store,
  id: string,
  request: Idempotency & { budgets: BudgetChange },
  limits: Budgets,
): Promise<Made> {
  const { conversationId } = await getDispatchRow(store.db, id)
  return change(store, [conversationId], async (change) => {
    const { tx } = change
    const earlier = await claimKey(change, request)
    if (earlier) return earlier

    const { serial, summarizedAt, finishedAt, cancelMode, ...old } = await getDispatchRow(tx, id)
    if (!isFinal(old.state)) throw conflict('dispatch_not_final', `The dispatch is still ${old.state}.`)
    const [successor] = await tx
      .select({ id: dispatches.id })
      .from(dispatches)
      .where(eq(dispatches.resumes, id))
    if (successor) throw conflict('already_resumed', `The dispatch was already resumed as ${successor.id}.`)
    const { unfinished, done, delegated } = await sortChildren(tx, id)
    if (unfinished.length === 0) throw conflict('nothing_to_resume', 'Every child of the dispatch completed.')

    const { idempotencyKey, requestDigest, budgets } = request
    const dispatch = {
      ...old,
      id: randomUUID(),
      resumes: id,
      coordinator: null,
      idempotencyKey,
      requestDigest,
    }
    const account = only(await tx.select().from(budgetAccounts).where(eq(budgetAccounts.id, old.accountId)))
    await insertDispatch(change, toUsd(account.ceiling), dispatch)
    await applyBudgets(change, dispatch, budgets, limits)
    const added = unfinished.map(({ child, task, head, publication }) => ({
      task: withDefaults(task, old.defaults),
      position: child.position,
      issue: child.issue,
      baseCommit: child.baseCommit,
      // An integration that has more to merge makes a branch of its own.
      pullRequestId: publication === 'published' ? null : child.pullRequestId,
      wave: child.wave,
      chain: child.chain,
      level: child.level,
      profile: child.profile,
      model: child.model,
      wish: child.wish,
      authors: child.authors,
      ...whereItStands(child, head),
    }))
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
    const place = { conversationId, dispatchId: dispatch.id }
    for (const { child, task, head } of unfinished) {
      const childId = ids.get(task.id)
      if (!childId) continue
      // A follow-up works under the claim of the child that it follows.
      if (child.issue && !old.followsUp)
        await wantClaim(change, dispatch, { issue: child.issue.number, childId })
      if (head) await setHead(change, { ...place, childId }, head.manifest)
      for (const message of steeringOf(child.id)) {
        await addSteering(change, { ...place, id: childId }, message)
      }
    }
    return { receipt: await getDispatch(tx, dispatch.id), isNew: true }
  })
}

function whereItStands(child: ChildRow, head: CheckpointRow | null): Pick<ChildRow, 'feedback' | 'stage'> {
  // A complaint needs work to be about, and is not made again once an attempt has taken it up.
  const feedback =
    head &&
    (child.state === 'failed' && child.error?.code !== 'nothing_to_merge'
      ? child.error
      : head.manifest.attemptId === child.attemptId
        ? null
        : child.feedback)
  const isReturned = child.forPeers && head && head.manifest.summary !== null && !feedback
  return { feedback, stage: isReturned ? 'check' : 'work' }
}

/** Work that was accepted but could not be published is unfinished too. It needs no model to finish. */
async function sortChildren(db: Db, dispatchId: string) {
  const rows = await db
    .select({ child: children, task: tasks.task, head: checkpoints, publication: publications.state })
    .from(children)
    .innerJoin(tasks, eq(tasks.childId, children.id))
    .leftJoin(checkpoints, eq(checkpoints.childId, children.id))
    .leftJoin(publications, eq(publications.childId, children.id))
    .where(eq(children.dispatchId, dispatchId))
    .orderBy(children.position)
  const resumed = new Map<string, (typeof rows)[number]>()
  // A parent comes before its sub-tasks, and an integration after the tasks that it merges.
  for (const row of rows) {
    const { child, task, publication } = row
    const parent = task.parent === undefined ? undefined : resumed.get(task.parent)
    const isWanted = task.parent === undefined || (parent && !parent.head?.manifest.tookIn?.includes(task.id))
    const hasMoreToMerge =
      task.joins?.kind === 'integrated' && task.joins.taskIds.some((id) => resumed.has(id))
    if (isWanted && (child.state !== 'completed' || publication === 'failed' || hasMoreToMerge))
      resumed.set(task.id, row)
  }

  const needed = alias(children, 'needed')
  const edges = await db
    .select({ parent: children.taskId, kind: dependencies.kind, taskId: needed.taskId, id: needed.id })
    .from(dependencies)
    .innerJoin(children, eq(children.id, dependencies.childId))
    .innerJoin(needed, eq(needed.id, dependencies.dependsOnId))
    .where(eq(children.dispatchId, dispatchId))
  const done = new Map(edges.flatMap(({ taskId, id }) => (resumed.has(taskId) ? [] : [[taskId, id]])))
  return {
    unfinished: [...resumed.values()],
    done,
    delegated: edges.filter(({ kind }) => kind === 'delegated'),
  }
}

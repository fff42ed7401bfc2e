import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { eq } from 'drizzle-orm'
import type { Task } from '../../shared/contracts/dispatch-request.ts'
import type { Decision } from '../../shared/contracts/receipts.ts'
import { begin } from '../../shared/lifecycle/advance.ts'
import { awaitedBy, graphOf } from '../../shared/planning/order.ts'
import type { DispatchDefaults } from '../../shared/planning/plan.ts'
import { needsOf } from '../../shared/planning/select-profile.ts'
import { rankTasks, takeId } from '../../shared/planning/task-graph.ts'
import { type DependencyKind, firstModeOf, termsOf } from '../../shared/planning/terms.ts'
import { count } from '../../shared/text/text.ts'
import { toNanos } from '../../shared/units/money.ts'
import { listAwaitedIds } from '../leases/tool-calls.ts'
import {
  budgetAccounts,
  type ChildRow,
  children,
  type DispatchRow,
  decisions,
  dependencies,
  type StoredTask,
  tasks,
} from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { subjectOf } from '../store/change.ts'
import { getDispatchRow } from '../store/rows.ts'
import { insertMany } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

export const addDecisions = (
  { tx }: Change,
  made: readonly (Decision & { childId: string })[],
): Promise<void> =>
  insertMany(
    tx,
    decisions,
    made.map(({ childId, rule, reason }) => ({ childId, rule, reason })),
  )

export type NewChild = { task: Task; position: number } & Partial<Omit<ChildRow, 'id' | 'phase' | 'state'>>

const USUAL = {
  feedback: null,
  issue: null,
  baseCommit: null,
  pullRequestId: null,
  model: null,
  wave: 1,
  chain: 1,
  level: 0,
  authors: [],
}

function withoutDefaults({ setup, validate, ...task }: Task, defaults: DispatchDefaults): StoredTask {
  return {
    ...task,
    ...(!isDeepStrictEqual(setup, defaults.setup) && { setup }),
    ...(!isDeepStrictEqual(validate, defaults.validate) && { validate }),
  }
}

/**
 * Appends children to a dispatch and to its flow, and gives their ids by task id.
 * `known` gives the ids of other children that the new ones may name: their parent, and dependencies that have completed.
 */
export async function addChildren(
  change: Change,
  dispatch: Pick<DispatchRow, 'id' | 'conversationId'>,
  added: readonly NewChild[],
  known: ReadonlyMap<string, string> = new Map(),
): Promise<Map<string, string>> {
  const { tx, now } = change
  const { defaults } = await getDispatchRow(tx, dispatch.id)
  const identified = added.map((child) => ({ ...child, id: randomUUID() }))
  const ids = new Map<string, string>(identified.map(({ task, id }) => [task.id, id]))
  const idOf = (taskId: string) => ids.get(taskId) ?? known.get(taskId)
  const entries = identified.map(({ task, ...given }) => {
    const unmet = awaitedBy(task).filter((id) => !known.has(id))
    const row = {
      ...USUAL,
      dispatchId: dispatch.id,
      conversationId: dispatch.conversationId,
      parentId: (task.parent && idOf(task.parent)) || null,
      taskId: task.id,
      title: task.title,
      profile: task.profile,
      profileRequest: {
        needs: task.selectsProfile ? needsOf(task) : null,
        overflow: task.overflow ?? 'queue',
      },
      priority: task.priority,
      lanes: task.lanes,
      terms: termsOf(task),
      forPeers: task.forPeers ?? false,
      mode: firstModeOf(task),
      isReview: task.isReview ?? false,
      // The parts of a split task have its ceiling between them.
      capAccountId: task.costCeilingUsd === undefined ? null : `task ${idOf(task.parent ?? task.id)}`,
      ...begin(given.question, unmet),
      state: 'queued' as const,
      createdAt: now,
      ...given,
    }
    return { task, row }
  })
  const edges = entries.flatMap(({ task: { dependsOn, joins }, row }) => {
    const edgesTo = (taskIds: string[], kind: DependencyKind) =>
      taskIds
        .flatMap((taskId) => idOf(taskId) ?? [])
        .map((dependsOnId) => ({ childId: row.id, dependsOnId, kind }))
    return [...edgesTo(dependsOn, 'start'), ...(joins ? edgesTo(joins.taskIds, joins.kind) : [])]
  })
  const caps = entries.flatMap(({ task: { costCeilingUsd = 0 }, row }) =>
    row.capAccountId === `task ${row.id}` ? { id: row.capAccountId, ceiling: toNanos(costCeilingUsd) } : [],
  )
  // Sent in this order without waiting, so that each is encoded while Postgres works on the one before.
  await Promise.all([
    insertMany(
      tx,
      children,
      entries.map(({ row }) => row),
    ),
    insertMany(
      tx,
      tasks,
      entries.map(({ task, row }) => ({ childId: row.id, task: withoutDefaults(task, defaults) })),
    ),
    insertMany(tx, dependencies, edges),
    insertMany(tx, budgetAccounts, caps),
  ])

  const unset = { attempt: 0, generation: 0, checkpoint: null, result: null, publication: null, error: null }
  for (const { task, row } of entries) {
    const { taskId, title, issue, wave, state, phase, blockedBy } = row
    change.record(subjectOf(row), {
      type: 'child.created',
      data: { taskId, title, issue, wave, dependsOn: awaitedBy(task), state, phase, blockedBy, ...unset },
    })
  }
  change.wake({ flow: dispatch.id, childIds: [...ids.values()] })
  change.wake({ queue: 'admission' })
  return ids
}

/** All children of a dispatch, in their order. */
export const listSiblings = (db: Db, dispatchId: string) =>
  db
    .select({ id: children.id, taskId: children.taskId, position: children.position, wave: children.wave })
    .from(children)
    .where(eq(children.dispatchId, dispatchId))
    .orderBy(children.position)

export const positionAfter = (siblings: readonly { position: number }[]): number =>
  1 + (siblings.at(-1)?.position ?? -1)

/** Makes children of the tasks that a harness has delegated, or of the review of its work. */
export async function addSubTasks(change: Change, parent: ChildRow, planned: readonly Task[]): Promise<void> {
  const { tx } = change
  const { dispatchId, conversationId, baseCommit, capAccountId } = parent
  const others = await listSiblings(tx, dispatchId)
  // One of the user's own tasks, or a part that an earlier dispatch merged, may have the id that a sub-task was meant to get.
  const taken = new Set([...others.map(({ taskId }) => taskId), ...(await listAwaitedIds(tx, parent.id))])
  const renamed = new Map(planned.map(({ id }) => [id, takeId(id, taken)]))
  const rename = (id: string) => renamed.get(id) ?? id
  const tasks = planned.map((task) => ({
    ...task,
    id: rename(task.id),
    dependsOn: task.dependsOn.map(rename),
  }))

  const ranks = rankTasks(graphOf(tasks))
  const added = tasks.map((task, index) => ({
    ...{ task, baseCommit, capAccountId },
    position: positionAfter(others) + index,
    level: parent.level + 1,
    wave: parent.wave - 1 + (ranks.get(task.id)?.wave ?? 1),
    chain: parent.chain + (ranks.get(task.id)?.chain ?? 1),
  }))
  const ids = await addChildren(
    change,
    { id: dispatchId, conversationId },
    added,
    new Map([[parent.taskId, parent.id]]),
  )
  if (tasks.some(({ isReview }) => isReview)) {
    const reason = 'Its work passed its checks, and goes to an independent review.'
    return addDecisions(change, [{ childId: parent.id, rule: 'review', reason }])
  }
  const edges = [...ids.values()].map((dependsOnId) => ({
    childId: parent.id,
    dependsOnId,
    kind: 'delegated' as const,
  }))
  await insertMany(tx, dependencies, edges)
  const reason = `Its harness delegated ${count(tasks.length, 'task')}, and gave up its lease until they have ended.`
  await addDecisions(change, [{ childId: parent.id, rule: 'delegation', reason }])
}

import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { termsOf } from '../../shared/admission/terms.ts'
import { awaitingDependencies } from '../../shared/blockers.ts'
import type { Task } from '../../shared/contracts/dispatch-request.ts'
import { toNanos } from '../../shared/money.ts'
import type { DispatchDefaults } from '../../shared/plan.ts'
import { awaitedBy } from '../../shared/planning/order.ts'
import { needsOf } from '../../shared/planning/select-profile.ts'
import type { Change } from '../change.ts'
import { insertMany } from '../insert-many.ts'
import {
  budgetAccounts,
  type ChildRow,
  children,
  type DependencyKind,
  type DispatchRow,
  dependencies,
  type StoredTask,
  tasks,
} from '../schema/index.ts'
import { subjectOf } from './move-children.ts'
import { getDispatchRow } from './read-dispatches.ts'

export type NewChild = { task: Task; position: number } & Partial<
  Pick<
    ChildRow,
    | 'feedback'
    | 'issue'
    | 'baseCommit'
    | 'pullRequestId'
    | 'wave'
    | 'chain'
    | 'level'
    | 'profile'
    | 'model'
    | 'wish'
    | 'stage'
    | 'authors'
    | 'question'
    | 'alreadyDone'
    | 'continues'
    | 'capAccountId'
  >
>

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
  question: null,
  alreadyDone: null,
  continues: null,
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
      wish: { needs: task.selectsProfile ? needsOf(task) : null, overflow: task.overflow ?? 'queue' },
      priority: task.priority,
      lanes: task.lanes,
      terms: termsOf(task),
      forPeers: task.forPeers ?? false,
      stage: task.action === 'verify' ? ('check' as const) : ('work' as const),
      // The parts of a split task have its ceiling between them.
      capAccountId: task.costCeilingUsd === undefined ? null : `task ${idOf(task.parent ?? task.id)}`,
      state: 'queued' as const,
      blockedBy: unmet.length > 0 ? awaitingDependencies(unmet) : null,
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
    const { taskId, title, issue, wave, state, blockedBy } = row
    change.record(subjectOf(row), {
      type: 'child.created',
      data: { taskId, title, issue, wave, dependsOn: awaitedBy(task), state, blockedBy, ...unset },
    })
  }
  change.wake({ flow: dispatch.id, childIds: [...ids.values()] })
  change.wake({ queue: 'admission' })
  return ids
}

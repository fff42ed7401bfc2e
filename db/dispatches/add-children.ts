import { randomUUID } from 'node:crypto'
import { awaitingDependencies } from '../../shared/blockers.ts'
import type { Task } from '../../shared/contracts/dispatch-request.ts'
import type { Change } from '../change.ts'
import { insertMany } from '../insert-many.ts'
import { type ChildRow, children, type DispatchRow, dependencies, tasks } from '../schema/index.ts'
import { subjectOf } from './move-children.ts'

export type NewChild = { task: Task; position: number } & Partial<
  Pick<ChildRow, 'feedback' | 'issue' | 'baseCommit' | 'pullRequestId'>
>

/**
 * Appends children to a dispatch and to its flow, and gives their ids by task id.
 * `done` gives the ids of children that already completed the tasks on which the new ones may also depend.
 */
export async function addChildren(
  change: Change,
  dispatch: Pick<DispatchRow, 'id' | 'conversationId'>,
  added: readonly NewChild[],
  done: ReadonlyMap<string, string> = new Map(),
): Promise<Map<string, string>> {
  const { tx, now } = change
  const entries = added.map(
    ({ task, position, feedback = null, issue = null, baseCommit = null, pullRequestId = null }) => {
      const unmet = task.dependsOn.filter((id) => !done.has(id))
      const row = {
        id: randomUUID(),
        dispatchId: dispatch.id,
        conversationId: dispatch.conversationId,
        position,
        taskId: task.id,
        title: task.title,
        profile: task.profile,
        priority: task.priority,
        lanes: task.lanes,
        state: 'queued' as const,
        blockedBy: unmet.length > 0 ? awaitingDependencies(unmet) : null,
        feedback,
        issue,
        baseCommit,
        pullRequestId,
        createdAt: now,
      }
      return { task, row }
    },
  )
  const ids = new Map<string, string>(entries.map(({ row }) => [row.taskId, row.id]))
  const edges = entries.flatMap(({ task, row }) =>
    task.dependsOn.flatMap((taskId) => {
      const dependsOnId = ids.get(taskId) ?? done.get(taskId)
      return dependsOnId ? [{ childId: row.id, dependsOnId }] : []
    }),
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
      entries.map(({ task, row }) => ({ childId: row.id, task })),
    ),
    insertMany(tx, dependencies, edges),
  ])

  const unset = { attempt: 0, generation: 0, checkpoint: null, result: null, publication: null, error: null }
  for (const { task, row } of entries) {
    const { taskId, title, issue, state, blockedBy } = row
    change.record(subjectOf(row), {
      type: 'child.created',
      data: { taskId, title, issue, dependsOn: task.dependsOn, state, blockedBy, ...unset },
    })
  }
  change.wake({ flow: dispatch.id, childIds: [...ids.values()] })
  change.wake({ queue: 'admission' })
  return ids
}

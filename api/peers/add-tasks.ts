import { addChildren, addDecisions, listSiblings, positionAfter } from '../../db/lifecycle/add-children.ts'
import type { DispatchRow } from '../../db/schema/index.ts'
import { change } from '../../db/store/change.ts'
import { getDispatchRow, getTask } from '../../db/store/rows.ts'
import type { Store } from '../../db/store/store.ts'
import type { Config } from '../../shared/config/schema.ts'
import { MAX_TASKS } from '../../shared/contracts/dispatch-request.ts'
import type { AddedTask } from '../../shared/contracts/peers.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { invalidFields, OxfleetError } from '../../shared/errors/errors.ts'
import {
  findContradictions,
  findMissingSetting,
  findUnknownNames,
} from '../../shared/planning/check-tasks.ts'
import { planTask } from '../../shared/planning/plan.ts'
import { rankTasks } from '../../shared/planning/task-graph.ts'
import { digestOfJson } from '../../shared/runtime/digest.ts'

/** A coordinator's tasks join its dispatch like the dispatch's own. Gives their children's ids by task id. */
export function addTasks(
  store: Store,
  { id, conversationId }: DispatchRow,
  requests: AddedTask[],
  by: string,
  config: Config,
) {
  return change(store, [conversationId], async (change) => {
    const { tx } = change
    const { state, cancelMode, defaults } = await getDispatchRow(tx, id)
    if (isFinal(state) || cancelMode)
      throw new OxfleetError('dispatch_closed', 'The dispatch takes no more tasks.')
    const others = await listSiblings(tx, id)
    const known = new Map(others.map(({ taskId, id }) => [taskId, id]))
    const tasks = requests.map((request) =>
      planTask(
        {
          ...request,
          validate: [...defaults.validate, ...(request.validate ?? [])],
          costCeilingUsd: defaults.costCeilingUsd ?? request.costCeilingUsd,
        },
        defaults,
        config,
      ),
    )
    const problems = [...findUnknownNames({ tasks: requests }, config), ...findContradictions(tasks)]
    for (const [index, task] of tasks.entries()) {
      const [twin, message] = [known.get(task.id), findMissingSetting(task, config)?.message]
      if (message && problems.length === 0) problems.push({ field: `tasks[${index}]`, message })
      if (twin && digestOfJson(await getTask(tx, twin)) !== digestOfJson(task)) {
        problems.push({ field: `tasks[${index}].id`, message: `the dispatch has another task "${task.id}"` })
      }
    }
    if (problems.length > 0) throw invalidFields('invalid_request', problems)
    const ranks = rankTasks(
      tasks.map(({ id, dependsOn }) => ({ id, dependsOn: dependsOn.filter((id) => !known.has(id)) })),
    )
    const fresh = tasks.filter((task) => !known.has(task.id))
    if (others.length + fresh.length > MAX_TASKS)
      throw new OxfleetError('too_many_tasks', 'The dispatch has as many tasks as it may.')

    const waves = new Map(others.map(({ taskId, wave }) => [taskId, wave]))
    const depthOf = ({ id }: { id: string }) => ranks.get(id)?.wave ?? 1
    for (const { id, dependsOn } of fresh.toSorted((a, b) => depthOf(a) - depthOf(b))) {
      waves.set(id, 1 + Math.max(0, ...dependsOn.map((id) => waves.get(id) ?? 0)))
    }
    const added = fresh.map((task, index) => ({
      task,
      position: positionAfter(others) + index,
      ...ranks.get(task.id),
      wave: waves.get(task.id) ?? 1,
    }))
    const ids =
      added.length > 0
        ? await addChildren(change, { id, conversationId }, added, known)
        : new Map<string, string>()
    const reason = `It was added to the open dispatch by ${by}.`
    await addDecisions(
      change,
      [...ids.values()].map((childId) => ({ childId, rule: 'delegation', reason })),
    )
    return tasks.map(({ id }) => ({ taskId: id, childId: ids.get(id) ?? known.get(id) ?? '' }))
  })
}

import { explainNoProfile, findProfile, type Profile } from '../config/profiles.ts'
import type { Config } from '../config/schema.ts'
import type { SubTask } from '../contracts/delegation.ts'
import { isWriting, type Task } from '../contracts/dispatch-request.ts'
import { Scopes } from '../contracts/scopes.ts'
import { type FieldError, invalidFields } from '../errors/errors.ts'
import { findMissingSetting } from './check-tasks.ts'
import { titleOf, withProfile } from './plan.ts'
import { orderTasks, takeId } from './task-graph.ts'
import { listHostNeeds } from './terms.ts'

/** A dispatch's own tasks are level 0. */
const LEVELS = 3
const MAX_SUB_TASKS = 100

export const mayDelegate = (
  config: Config,
  child: { profile: string; level: number; isReview?: boolean },
): boolean =>
  !child.isReview && child.level < LEVELS - 1 && findProfile(config, child.profile)?.delegates === true

/** Each level may run half as many as the one above, and at least one. */
export const concurrencyAt = (level: number, concurrency: number): number => Math.max(1, concurrency >> level)

/** How long an attempt may work. A sub-task's attempts, of which earlier ones took `earlierMs`, share what its parent had left. */
export const deadlineOf = (
  { deadlineSeconds }: Pick<Profile, 'deadlineSeconds'>,
  task: Task,
  earlierMs: number,
): number => Math.min(deadlineSeconds * 1000, (task.deadlineMs ?? Number.POSITIVE_INFINITY) - earlierMs)

/** Turns one call's requests into tasks under `parent`, or throws. `siblings` has the ids of its sub-tasks so far. */
export function planSubTasks(
  parent: Task,
  requests: readonly SubTask[],
  siblings: readonly string[],
  config: Config,
): Task[] {
  if (siblings.length + requests.length > MAX_SUB_TASKS) {
    const message = `a task may have ${MAX_SUB_TASKS} sub-tasks in all, and this one has ${siblings.length}`
    throw invalidFields('invalid_request', [{ field: 'tasks', message }])
  }
  const given = new Set(requests.flatMap(({ id }) => id ?? []))
  const named = requests.map((request, index) => ({
    ...request,
    id: request.id ?? takeId(String(siblings.length + index + 1), given),
  }))
  orderTasks(named)

  const taken = new Set(siblings)
  const ids = new Map(named.map(({ id }) => [id, takeId(`${parent.id}/${id}`, taken)]))
  const tasks = named.map((request): Task => {
    const task = {
      ...request,
      id: ids.get(request.id) ?? request.id,
      title: request.title?.trim() ? request.title : titleOf(request.prompt),
      dependsOn: [...new Set(request.dependsOn)].flatMap((id) => ids.get(id) ?? []),
      action: isWriting(parent) || !isWriting(request) ? request.action : parent.action,
      writeScopes: request.writeScopes.length > 0 ? request.writeScopes : parent.writeScopes,
      validate: request.validate ?? [],
      capabilities: listHostNeeds(config, parent),
      setup: parent.setup,
      domain: parent.domain,
      priority: parent.priority,
      lanes: parent.lanes,
      parent: parent.id,
    }
    return {
      ...task,
      ...withProfile(task, request.profile ?? (parent.selectsProfile ? undefined : parent.profile), config),
    }
  })
  const problems = tasks.flatMap((task, index) => [...findProblems(parent, task, `tasks[${index}]`, config)])
  if (problems.length > 0) throw invalidFields('invalid_request', problems)
  return tasks
}

function* findProblems(parent: Task, task: Task, field: string, config: Config): Iterable<FieldError> {
  const message = explainNoProfile(config, task.profile) ?? findMissingSetting(task, config)?.message
  if (message) yield { field: `${field}.profile`, message }
  const own = new Scopes(parent.writeScopes)
  const outside = task.writeScopes.find((scope) => !own.covers(scope))
  if (outside !== undefined && parent.writeScopes.length > 0) {
    yield {
      field: `${field}.writeScopes`,
      message: `"${outside}" is not within your own: ${parent.writeScopes.join(', ')}`,
    }
  }
}

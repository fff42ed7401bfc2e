import { DEFAULT_PROFILE } from './config/resolve.ts'
import { explainNoLane, routesFor } from './config/routes.ts'
import type { Budgets, Config } from './config/schema.ts'
import type { Backlog, DispatchRequest, Task, TaskDefaults } from './contracts/dispatch-request.ts'
import type { Preview, SandboxMode } from './contracts/receipts.ts'
import { type FieldError, invalidFields, OxfleetError } from './errors.ts'
import type { Issue } from './forges/forge.ts'
import { findDefaults, locate } from './forges/locate.ts'
import { suggest } from './parse.ts'
import { orderTasks } from './task-graph.ts'
import { clip, oneLine } from './text.ts'

/** A dispatch request with every default filled in and every rule checked that needs no stored state. */
export interface Plan {
  tasks: Task[]
  /** Task ids. Each wave depends only on earlier ones. */
  waves: string[][]
  concurrency: number
  costCeilingUsd: number
  sandbox: SandboxMode
  env: Record<string, string>
  /** A backlog has no tasks yet. Each of its issues becomes one with these defaults. */
  backlog?: Backlog & { defaults: TaskDefaults }
  /** Names the repository, when it is on a configured forge. */
  forgeRepository?: string
}

export function planDispatch(request: DispatchRequest, config: Config): Plan {
  const defaults = findDefaults(config, request.repository)
  const usual: TaskDefaults = {
    setup: request.setup ?? defaults?.setup ?? [],
    validate: request.validate ?? defaults?.validate ?? [],
    profile: request.profile ?? DEFAULT_PROFILE,
  }
  const tasks = (request.tasks ?? []).map(
    (task, index): Task => ({
      ...task,
      id: task.id ?? `task-${index + 1}`,
      title: task.title?.trim() ? task.title : titleOf(task.prompt),
      dependsOn: [...new Set(task.dependsOn)],
      setup: task.setup ?? usual.setup,
      validate: task.validate ?? usual.validate,
      profile: task.profile ?? usual.profile,
    }),
  )
  const waves = orderTasks(tasks).map((wave) => wave.map(({ id }) => id))
  const problems = [...findUnknownNames(request, config)]
  if (problems.length > 0) throw invalidFields('invalid_request', problems)

  const { budgets } = config
  const concurrency = request.concurrency ?? budgets.chatConcurrency
  checkConcurrency(concurrency, request.costCeilingUsd !== undefined, budgets)
  return {
    tasks,
    waves,
    concurrency,
    costCeilingUsd: request.costCeilingUsd ?? budgets.dispatchCostUsd,
    sandbox: defaults?.sandbox ?? config.sandbox,
    env: defaults?.env ?? {},
    backlog: request.backlog && { ...request.backlog, defaults: usual },
    forgeRepository: locate(config, request.repository)?.key,
  }
}

export const titleOf = (text: string): string => clip(oneLine(text.trim().split('\n', 1).join('')), 72)

function* findUnknownNames(request: DispatchRequest, config: Config): Iterable<FieldError> {
  const profiles = config.profiles.map(({ name }) => name)
  const lanes = config.lanes.map(({ name }) => name)
  function* check(field: string, kind: string, known: string[], name: string | undefined) {
    if (name === undefined || known.includes(name)) return
    yield { field, message: `there is no ${kind} "${name}"${suggest(name, known)}` }
  }
  yield* check('profile', 'profile', profiles, request.profile)
  for (const [index, task] of (request.tasks ?? []).entries()) {
    yield* check(`tasks[${index}].profile`, 'profile', profiles, task.profile)
    for (const lane of task.lanes) yield* check(`tasks[${index}].lanes`, 'lane', lanes, lane)
  }
}

export function checkConcurrency(concurrency: number, hasOwnCeiling: boolean, budgets: Budgets): void {
  const refuse = (message: string) =>
    invalidFields('concurrency_not_allowed', [{ field: 'concurrency', message }])
  if (concurrency > budgets.chatConcurrencyMax) {
    throw refuse(
      `${concurrency} is above the limit of ${budgets.chatConcurrencyMax}; the operator can raise budgets.chatConcurrencyMax`,
    )
  }
  if (concurrency > budgets.chatConcurrency && !hasOwnCeiling) {
    throw refuse(`more than ${budgets.chatConcurrency} needs an explicit costCeilingUsd (--cost-ceiling)`)
  }
}

/** Why a task cannot be worked under this config. OpenCode takes no step without a model; a command may need none. */
export function findMissingSetting(task: Pick<Task, 'profile' | 'lanes'>, config: Config) {
  const profile = config.profiles.find(({ name }) => name === task.profile)
  if (!profile) return { resource: 'profile', message: `The profile "${task.profile}" is not in the config.` }
  const model = profile.model ?? config.model
  if (profile.harness === 'command' || routesFor(config, model, task.lanes).length > 0) return undefined
  return { resource: 'lane', message: explainNoLane(config, model) }
}

function findRefusal({ tasks, backlog }: Plan, config: Config): string | null {
  const forIssues = backlog && findMissingSetting({ ...backlog.defaults, lanes: [] }, config)
  if (forIssues) return `The backlog needs a model. ${forIssues.message}`
  for (const task of tasks) {
    const missing = findMissingSetting(task, config)
    if (missing) return `Task "${task.id}" needs a model. ${missing.message}`
  }
  return null
}

export function checkLanes(plan: Plan, config: Config): void {
  const refusal = findRefusal(plan, config)
  if (refusal) throw new OxfleetError('no_lane', refusal)
}

export const taskIdOf = (issue: number): string => `issue-${issue}`

/** `issues` are those that a backlog could take now. */
export function previewOf(plan: Plan, config: Config, issues: readonly Issue[] = []): Preview {
  const { backlog, concurrency, costCeilingUsd, sandbox } = plan
  const tasks = backlog
    ? issues
        .slice(0, backlog.limit)
        .map(({ number, title }) => ({ id: taskIdOf(number), title, ...backlog.defaults }))
    : plan.tasks
  return {
    tasks: tasks.length,
    waves: backlog ? [tasks.map(({ id }) => id)] : plan.waves,
    titles: tasks.map(({ id, title }) => [id, clip(title, 200)]),
    concurrency,
    costCeilingUsd,
    sandbox,
    refusal: findRefusal(plan, config),
    setup: backlog?.defaults.setup ?? [...new Set(tasks.flatMap((task) => task.setup))],
    validate: backlog?.defaults.validate ?? [...new Set(tasks.flatMap((task) => task.validate))],
    unvalidated: tasks.filter((task) => task.validate.length === 0).length,
    labels: backlog?.labels ?? null,
    opensPullRequests: plan.forgeRepository !== undefined,
  }
}

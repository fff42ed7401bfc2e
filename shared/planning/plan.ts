import { explainNoProfile, findProfile } from '../config/profiles.ts'
import { findDefaults, locate } from '../config/repositories.ts'
import type { Budgets, Config } from '../config/schema.ts'
import type { ReviewRules } from '../contracts/dispatch-request.ts'
import {
  type Backlog,
  type DispatchRequest,
  isWriting,
  type Task,
  type TaskDefaults,
  type TaskRequest,
  taskRequest,
} from '../contracts/dispatch-request.ts'
import { HARNESSES } from '../contracts/harnesses.ts'
import type { Decision, SandboxMode } from '../contracts/receipts.ts'
import type { FieldError } from '../errors/errors.ts'
import { invalidFields } from '../errors/errors.ts'
import { clip, count, oneLine } from '../text/text.ts'
import { findContradictions, findMissingSetting, findUnknownNames } from './check-tasks.ts'
import { graphOf } from './order.ts'
import { isAble, needsOf, selectProfile } from './select-profile.ts'
import { orderTasks, takeId } from './task-graph.ts'

export type DispatchDefaults = Pick<Task, 'setup' | 'validate' | 'costCeilingUsd'> & {
  profile?: string | undefined
  review?: ReviewRules | undefined
}

/** A dispatch request with every default filled in and every rule checked that needs no stored state. */
export interface Plan {
  tasks: Task[]
  /** Task ids. Each wave depends only on earlier ones. */
  waves: string[][]
  decisions: (Decision & { taskId: string })[]
  concurrency: number
  costCeilingUsd: number
  sandbox: SandboxMode
  env: Record<string, string>
  /** Stored once, on the dispatch. */
  defaults: DispatchDefaults
  /** A backlog has no tasks yet. Each of its issues becomes one with these defaults. */
  backlog?: Backlog & { defaults: TaskDefaults }
  contextBytes: number
  /** Its goal's preferred model. */
  model?: string | null
  /** Names the repository, when it is on a configured forge. */
  forgeRepository?: string
}

export function planDispatch(request: DispatchRequest, config: Config): Plan {
  const defaults = findDefaults(config, request.repository)
  const profile = chooseProfile(request, config)
  const usual: TaskDefaults = {
    setup: request.setup ?? defaults?.setup ?? [],
    validate: request.validate ?? defaults?.validate ?? [],
    costCeilingUsd: request.taskCostCeilingUsd,
    ...withProfile({ capabilities: [], action: 'implement', lanes: [] }, profile, config),
  }
  const review = request.review ?? defaults?.review
  const shared = {
    review: review === true ? { maxRounds: 2 } : review || undefined,
    setup: usual.setup,
    validate: usual.validate,
    profile,
    costCeilingUsd: usual.costCeilingUsd,
  }
  const tasks = (request.tasks ?? []).map((task, index) =>
    planTask({ ...task, id: task.id ?? `task-${index + 1}` }, shared, config),
  )
  const integration = request.integrate ? planIntegration(tasks, usual) : undefined
  if (integration) tasks.push(integration.task)
  const waves = wavesOf(tasks)
  const problems = [
    ...findUnknownNames(request, config),
    ...findContradictions(tasks),
    ...checkReviewer(shared.review, config),
  ]
  if (problems.length > 0) throw invalidFields('invalid_request', problems)

  const { budgets } = config
  const concurrency = request.concurrency ?? budgets.chatConcurrency
  checkConcurrency(concurrency, request.costCeilingUsd !== undefined, budgets)
  return {
    tasks,
    waves,
    decisions: integration ? [integration.decision] : [],
    concurrency,
    costCeilingUsd: request.costCeilingUsd ?? budgets.dispatchCostUsd,
    sandbox: defaults?.sandbox ?? config.sandbox,
    env: defaults?.env ?? {},
    defaults: shared,
    contextBytes: new TextEncoder().encode(request.context).length,
    backlog: request.backlog && { ...request.backlog, defaults: usual },
    forgeRepository: locate(config, request.repository)?.key,
  }
}

/** The profile of the tasks that name none, if the dispatch names one, or a harness. */
function chooseProfile({ profile, harness }: DispatchRequest, config: Config): string | undefined {
  const name = profile ?? harness
  const found = name && findProfile(config, name)
  if (!harness || !found || found.harness === harness) return name
  const way = profile ? 'Name only one of the two' : `Give it "harness: ${harness}", or another name`
  const message = `the profile "${name}" does not run on ${HARNESSES[harness].title}. ${way}`
  throw invalidFields('invalid_request', [{ field: 'harness', message }])
}

export const planTask = (
  task: TaskRequest & { id: string },
  defaults: DispatchDefaults,
  config: Config,
): Task => ({
  ...task,
  title: task.title?.trim() ? task.title : titleOf(task.prompt),
  dependsOn: [...new Set(task.dependsOn)],
  setup: task.setup ?? defaults.setup,
  validate: task.validate ?? (task.action === 'plan' ? [] : defaults.validate),
  costCeilingUsd: task.costCeilingUsd ?? defaults.costCeilingUsd,
  ...withProfile(task, task.profile ?? defaults.profile, config),
})

function checkReviewer(review: ReviewRules | undefined, config: Config): FieldError[] {
  return [review?.profile ?? []].flat().flatMap((profile) => {
    const message =
      explainNoProfile(config, profile) ?? findMissingSetting({ profile, lanes: [] }, config)?.message
    return message ? { field: 'review.profile', message } : []
  })
}

export const wavesOf = (tasks: readonly Task[]): string[][] =>
  orderTasks(graphOf(tasks)).map((wave) => wave.map(({ id }) => id))

/** The profile that a task names, or else the one that it would get on an idle fleet with no history. */
export function withProfile(
  task: Pick<Task, 'capabilities' | 'action' | 'lanes'>,
  named: string | undefined,
  config: Config,
): Pick<Task, 'profile' | 'selectsProfile' | 'action'> {
  const { action, lanes } = task
  if (named !== undefined) {
    return {
      profile: named,
      action: action === 'implement' && findProfile(config, named)?.readOnly ? 'explore' : action,
    }
  }
  const all = config.profiles.map((profile) => ({ ...profile, free: 1 }))
  const needs = needsOf(task)
  const workable = all.filter(
    (one) => isAble(one, needs) && !findMissingSetting({ profile: one.name, lanes }, config),
  )
  // With none that can work, the refusal is about the one that it is meant for.
  return {
    profile: selectProfile(needs, workable.length > 0 ? workable : all).profile,
    selectsProfile: true,
    action,
  }
}

function planIntegration(tasks: readonly Task[], usual: TaskDefaults) {
  const writers = tasks.filter(isWriting)
  const taskIds = writers.map(({ id }) => id)
  const isScoped = writers.every(({ writeScopes }) => writeScopes.length > 0)
  if (taskIds.length === 0 || usual.action !== 'implement') {
    throw invalidFields('invalid_request', [
      { field: 'integrate', message: 'needs tasks and a profile that change files' },
    ])
  }
  const task: Task = {
    ...taskRequest.parse({
      prompt:
        'The work of several tasks has been merged here. Make it work together, and keep what each of them meant.',
    }),
    ...usual,
    id: takeId('integrate', new Set(tasks.map(({ id }) => id))),
    title: `Integrate ${count(taskIds.length, 'task')}`,
    writeScopes: isScoped ? [...new Set(writers.flatMap(({ writeScopes }) => writeScopes))] : [],
    checks:
      usual.validate.length > 0 ? undefined : writers.map(({ id, validate }) => ({ taskId: id, validate })),
    joins: { kind: 'integrated', taskIds },
  }
  const reason =
    'The dispatch asks for one branch, so this merges each task that completes. A harness runs only for a conflict or a failed validation.'
  return { task, decision: { taskId: task.id, rule: 'integrate' as const, reason } }
}

export const titleOf = (text: string): string => clip(oneLine(text.trim().split('\n', 1).join('')), 72)

export function checkConcurrency(concurrency: number, hasOwnCeiling: boolean, budgets: Budgets): void {
  const refuse = (message: string) =>
    invalidFields('concurrency_not_allowed', [{ field: 'concurrency', message }])
  if (concurrency > budgets.chatConcurrencyMax) {
    throw refuse(
      `${concurrency} is above the limit of ${budgets.chatConcurrencyMax}; the operator can raise budgets.chatConcurrencyMax`,
    )
  }
  if (concurrency > budgets.chatConcurrency && !hasOwnCeiling) {
    throw refuse(`more than ${budgets.chatConcurrency} needs a cost ceiling that you have set`)
  }
}

export const taskIdOf = (issue: number): string => `issue-${issue}`

export const PROOF_TASK = {
  id: 'base',
  title: 'Check the base',
  prompt: 'Run setup and validation on the base commit.',
  action: 'verify',
} as const

import type { Config } from '../config/schema.ts'
import type { Preview } from '../contracts/receipts.ts'
import { OxfleetError } from '../errors/errors.ts'
import type { Issue } from '../forges/forge.ts'
import { forecast, kindOf, type PastCost } from '../money/forecast.ts'
import { clip } from '../text/text.ts'
import { findMissingSetting } from './check-tasks.ts'
import { type Plan, taskIdOf } from './plan.ts'

function findRefusal({ tasks, backlog, model }: Plan, config: Config) {
  const subjects = backlog ? [{ ...backlog.defaults, lanes: [], id: undefined }] : tasks
  for (const task of subjects) {
    const missing = findMissingSetting({ ...task, model }, config)
    if (!missing) continue
    const [code, lack] =
      missing.resource === 'pool' ? (['no_pool', 'a host'] as const) : (['no_lane', 'a model'] as const)
    return {
      code,
      message: `${task.id === undefined ? 'The backlog' : `Task "${task.id}"`} needs ${lack}. ${missing.message}`,
    }
  }
  return undefined
}

export function checkLanes(plan: Plan, config: Config): void {
  const refusal = findRefusal(plan, config)
  if (refusal) throw new OxfleetError(refusal.code, refusal.message)
}

/** `issues` are those that a backlog could take now. */
export function previewOf(
  plan: Plan,
  config: Config,
  issues: readonly Issue[] = [],
  history?: { repository: string; past: readonly PastCost[]; leftTodayUsd: number },
): Preview {
  const { backlog, concurrency, costCeilingUsd, sandbox } = plan
  const tasks = backlog
    ? issues
        .slice(0, backlog.limit)
        .map(({ number, title }) => ({ id: taskIdOf(number), title, ...backlog.defaults }))
    : plan.tasks
  // What a split task's parts cost is counted with the task itself.
  const kinds = tasks
    .filter((task) => !('parent' in task || ('forPeers' in task && task.forPeers)))
    .map(({ profile }) => kindOf(config, history?.repository ?? '', { profile, model: plan.model }))
  const expected = forecast(
    kinds,
    history?.past ?? [],
    Math.min(costCeilingUsd, history?.leftTodayUsd ?? costCeilingUsd),
  )
  return {
    tasks: tasks.length,
    waves: backlog ? [tasks.map(({ id }) => id)] : plan.waves,
    titles: tasks.map(({ id, title }) => [id, clip(title, 200)]),
    concurrency,
    costCeilingUsd,
    forecast: expected && {
      ...expected,
      likelyToFinish: Math.floor((expected.likelyToFinish * tasks.length) / kinds.length),
    },
    sandbox,
    refusal: findRefusal(plan, config)?.message ?? null,
    setup: backlog?.defaults.setup ?? [...new Set(tasks.flatMap((task) => task.setup))],
    validate: backlog?.defaults.validate ?? [...new Set(tasks.flatMap((task) => task.validate))],
    unvalidated: tasks.filter((task) => task.validate.length === 0 && !('parent' in task || 'joins' in task))
      .length,
    labels: backlog?.labels ?? null,
    opensPullRequests: plan.forgeRepository !== undefined,
  }
}

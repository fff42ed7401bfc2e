import type { Config } from '../config/schema.ts'
import type { Failure, Preview } from '../contracts/receipts.ts'
import type { Rehearsal } from '../contracts/rehearsal.ts'
import { OxfleetError } from '../errors/errors.ts'
import type { Issue } from '../forges/contract/issues.ts'
import { forecast, kindOf, type PastCost } from '../money/forecast.ts'
import { clip } from '../text/text.ts'
import { findMissingSetting } from './check-tasks.ts'
import { awaitedBy, compareReady, graphOf } from './order.ts'
import { type Plan, taskIdOf } from './plan.ts'
import { rankTasks } from './task-graph.ts'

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
    links: graphOf(plan.tasks).flatMap(({ id, dependsOn }): Preview['links'] =>
      dependsOn.length > 0 ? [[id, [...dependsOn]]] : [],
    ),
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
    unvalidated: tasks.filter(
      (task) =>
        task.validate.length === 0 && task.action !== 'plan' && !('parent' in task || 'joins' in task),
    ).length,
    labels: backlog?.labels ?? null,
    opensPullRequests: plan.forgeRepository !== undefined,
  }
}

export function rehearse(
  plan: Plan,
  issues: readonly Issue[],
  preview: Preview,
  refusal: Failure | null,
): Rehearsal {
  const ranks = rankTasks(graphOf(plan.tasks))
  const unranked = { isDeferred: false, attempt: 0, wave: 1, chain: 1 }
  const order = plan.tasks
    .map((task) => ({ task, priority: task.priority, ...unranked, ...ranks.get(task.id) }))
    .sort((a, b) => a.wave - b.wave || compareReady(a, b))
    .map(({ task, wave }) => ({
      wave,
      id: task.id,
      profile: task.forPeers ? null : task.profile,
      title: task.title,
      after: awaitedBy(task),
    }))
  const taken =
    plan.backlog &&
    issues.slice(0, plan.backlog.limit).map(({ number, title, url }) => ({ number, title, url }))
  return { preview, plan: { ...plan }, order, issues: taken ?? null, refusal }
}

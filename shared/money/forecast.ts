import { modelOf } from '../config/profiles.ts'
import type { Config } from '../config/schema.ts'
import type { Forecast } from '../contracts/receipts.ts'
import { toNanos, toUsd } from '../units/money.ts'

/** What sets a task's price. Only tasks of one kind say anything about each other's cost. */
export function kindOf(
  config: Config,
  repository: string,
  task: { profile: string; model?: string | null; parentId?: string | null },
): string {
  const model = modelOf(config, { profile: task.profile, model: task.model ?? null })
  return JSON.stringify([repository, task.profile, model, Boolean(task.parentId)])
}

/** What a task that has ended cost, in nano-dollars. */
export interface PastCost {
  kind: string
  accountId: string
  cost: number
}

export const total = (amounts: readonly number[]): number => amounts.reduce((sum, each) => sum + each, 0)
export const mean = (amounts: readonly number[]): number => total(amounts) / Math.max(1, amounts.length)

/** With this many, the tasks of a dispatch itself are a better guide than all the older ones. */
const ENOUGH = 3

export function costsLike(past: readonly PastCost[], kind: string, accountId?: string): number[] {
  const alike = past.filter((each) => each.kind === kind)
  const own = alike.filter((each) => each.accountId === accountId)
  return (own.length >= ENOUGH ? own : alike).map(({ cost }) => cost)
}

/** Nine in ten sums lie within this many deviations of their mean. */
const DEVIATIONS = 1.65
/** Tasks vary by at least this share of their mean, however alike the last few were. */
const LEAST_SPREAD = 0.25

/** `tasks` has the kind of each. Null when no task like any of these has ended. Tasks of a kind with no history are taken to be like the rest. */
export function forecast(
  tasks: readonly string[],
  past: readonly PastCost[],
  availableUsd: number,
): Forecast | null {
  const groups = [...new Set(tasks)].map((kind) => ({
    n: tasks.filter((other) => other === kind).length,
    costs: costsLike(past, kind),
  }))
  const all = groups.flatMap(({ costs }) => costs)
  if (all.length === 0) return null

  let [expected, variance] = [0, 0]
  for (const { n, costs: own } of groups) {
    const costs = own.length > 0 ? own : all
    const usual = mean(costs)
    const spread = Math.max(mean(costs.map((cost) => (cost - usual) ** 2)), (LEAST_SPREAD * usual) ** 2)
    expected += n * usual
    // Each task strays from the mean by itself, and an error in the mean is the same for all.
    variance += spread * (n + n ** 2 / Math.max(1, own.length))
  }
  const factor = expected > 0 ? Math.exp((DEVIATIONS * Math.sqrt(variance)) / expected) : 1
  const ceiling = toNanos(availableUsd)
  return {
    lowUsd: toUsd(Math.round(expected / factor)),
    highUsd: toUsd(Math.round(expected * factor)),
    basedOn: all.length,
    availableUsd,
    likelyToFinish: expected <= ceiling ? tasks.length : Math.floor((tasks.length * ceiling) / expected),
  }
}

import type { SettingsView } from '../../shared/contracts/fleet.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'

export const DEFAULT_STEPS = [4, 8, 15]

export const stepOf = (taskId: string): number | undefined => {
  const [, step] = /^step-(\d+)-\d+$/.exec(taskId) ?? []
  return step ? Number(step) : undefined
}

/** Long enough for a step's last harness to start before its first has ended. */
const holdSeconds = (harnesses: number): number => Math.min(60, 5 + Math.floor(harnesses / 3))

/**
 * A step is that many tasks, which change nothing, so a ramp leaves no branch. Between two steps lies a task with no harness
 * that waits for all of the first. A step that fails therefore ends the ramp.
 */
export function listRampTasks(steps: readonly number[]) {
  return steps.flatMap((size, index) => {
    const tasks = Array.from({ length: size }, (_, n) => ({
      id: `step-${size}-${n + 1}`,
      title: `Harness ${n + 1} of ${size}`,
      action: 'explore',
      prompt: `This is a load test. Change no file. Run \`git log -1\`, then run \`sleep ${holdSeconds(size)}\`, and then answer with that commit's subject.`,
      dependsOn: index > 0 ? [`after-${steps[index - 1]}`] : [],
    }))
    const gate = {
      id: `after-${size}`,
      action: 'verify',
      prompt: `Wait for the step of ${size}`,
      setup: [],
      dependsOn: tasks.map(({ id }) => id),
    }
    return index < steps.length - 1 ? [...tasks, gate] : tasks
  })
}

/** A limit on how many harnesses one dispatch can have at once. */
export interface Limit {
  resource: string
  key: string
  limit: number
}

export const listBudgets = (settings: SettingsView, fleetConcurrency: number): Limit[] => [
  { resource: 'chat_concurrency', key: 'budgets.chatConcurrencyMax', limit: settings.concurrencyMax },
  { resource: 'computers_per_chat', key: 'budgets.computersPerChat', limit: settings.computersPerChat },
  { resource: 'fleet_concurrency', key: 'budgets.fleetConcurrency', limit: fleetConcurrency },
]

export function checkBudgets(budgets: readonly Limit[], top: number): void {
  const low = budgets.filter(({ limit }) => limit < top).map(({ key, limit }) => `${key} is ${limit}`)
  if (low.length === 0) return
  throw new OxfleetError(
    'budget_too_low',
    `The step of ${top} cannot run, since ${low.join(', and ')}. Raise that in the server's config, or give lower --steps.`,
  )
}

import type { Client } from '../../client/client.ts'
import type { SettingsView } from '../../shared/contracts/fleet.ts'
import { hostView } from '../../shared/contracts/fleet.ts'
import { pageOf } from '../../shared/contracts/http.ts'
import { laneView } from '../../shared/contracts/lanes.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import type { Blocker } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { every, type Stoppable } from '../../shared/runtime/timing.ts'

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

const FULL = 0.9

/** Samples the fleet until it is stopped, and calls `onOverdue` when a step takes too long. A look that fails is left out. */
export function watchRamp(
  client: Client,
  id: string,
  stepSeconds: number,
  onOverdue: () => void,
): Stoppable & { samples: Sample[] } {
  const samples: Sample[] = []
  const startedAt = new Map<number, number>()

  async function look(): Promise<void> {
    const [children, lanes, hosts] = await Promise.all([
      client.children(id),
      client.get(`/fleet/lanes?since=${new Date().toISOString()}`, pageOf(laneView)),
      client.list('/fleet/hosts', hostView),
    ])
    const open = children.filter(
      ({ state, blockedBy }) => !isFinal(state) && blockedBy?.code !== 'dependency_not_ready',
    )
    const step = stepOf(open[0]?.taskId ?? '')
    if (step === undefined) return
    if (!startedAt.has(step)) startedAt.set(step, Date.now())
    if (Date.now() - (startedAt.get(step) ?? 0) > 1000 * stepSeconds) onOverdue()
    samples.push({
      step,
      queues: lanes.items.flatMap(({ name, waiting }) => (waiting > 0 ? name : [])),
      busyHosts: hosts.flatMap(({ name, state, vitals }) =>
        state === 'ready' && (vitals?.cpuBusy ?? 0) >= FULL ? name : [],
      ),
      blockers: open.flatMap(({ blockedBy }) => blockedBy ?? []),
    })
  }
  return { samples, ...every(1000, look, () => {}) }
}

/** What was seen of the fleet, about once a second, while a step was at work. */
export interface Sample {
  step: number
  /** The lanes for which requests were queueing. */
  queues: string[]
  /** The hosts whose CPUs were all but full. */
  busyHosts: string[]
  blockers: Blocker[]
}

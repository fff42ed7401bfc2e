import type { Client } from '../../client/client.ts'
import { hostView } from '../../shared/contracts/fleet.ts'
import { pageOf } from '../../shared/contracts/http.ts'
import { laneView } from '../../shared/contracts/lanes.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { every, type Stoppable } from '../../shared/runtime/timing.ts'
import type { Sample } from './findings.ts'
import { stepOf } from './ramp.ts'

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

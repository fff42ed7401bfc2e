import type { Task } from '../contracts/dispatch-request.ts'
import type { Decision } from '../contracts/receipts.ts'
import { count } from '../text/text.ts'
import type { Rank } from './task-graph.ts'

interface Ready extends Rank {
  isDeferred: boolean
  priority: number
  attempt: number
}

/** Priority goes first, then the longest chain, then work that has begun: it has a computer, and is worth finishing. */
export const compareReady = (a: Ready, b: Ready): number =>
  Number(a.isDeferred) - Number(b.isDeferred) ||
  b.priority - a.priority ||
  b.chain - a.chain ||
  Number(b.attempt > 0) - Number(a.attempt > 0)

export const explainOrder = ({ wave, priority, chain }: Ready): Decision => ({
  rule: 'order',
  reason: `In wave ${wave}, with priority ${priority} and ${chain > 1 ? `a chain of ${count(chain - 1, 'task')}` : 'nothing'} waiting behind it.`,
})

/** All that a task waits for. */
export const awaitedBy = ({ dependsOn, joins }: Task): string[] => [...dependsOn, ...(joins?.taskIds ?? [])]

export const graphOf = (tasks: readonly Task[]) =>
  tasks.map((task) => ({ id: task.id, dependsOn: awaitedBy(task) }))

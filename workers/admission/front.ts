import type { Ruling } from '../../db/admission/apply-admissions.ts'
import type { WaitingChild } from '../../db/admission/load-snapshot.ts'
import type { Blocker } from '../../shared/contracts/receipts.ts'
import { compareReady } from '../../shared/planning/order.ts'

/** How many of a dispatch's ready children a short pass looks at. */
export const FRONT = 24

/** What holds one of a dispatch's children, and then as a rule holds those behind it. */
const isGeneral = ({ code, resource }: Blocker): boolean =>
  code === 'cost_ceiling' ||
  code === 'cloud_quota' ||
  /^(chat_concurrency|fleet_concurrency|computers_per_chat|lane_budget|host_\w+)$/.test(resource ?? '')

/**
 * Whether a pass over the front of each line has decided all that cannot wait for the next whole one. It has not when a child
 * further back might start, or has never been told why it waits.
 */
export function isEnough(waiting: readonly WaitingChild[], rulings: readonly Ruling[]): boolean {
  const lines = new Map(waiting.map(({ dispatchId }): [string, WaitingChild[]] => [dispatchId, []]))
  for (const child of waiting.toSorted(compareReady)) lines.get(child.dispatchId)?.push(child)
  return [...lines.values()].every((line) => {
    const last = line[FRONT - 1]
    if (!last) return true
    const now = rulings.find(({ child }) => child.id === last.id) ?? last
    return last.blockedBy !== null && 'blockedBy' in now && now.blockedBy !== null && isGeneral(now.blockedBy)
  })
}

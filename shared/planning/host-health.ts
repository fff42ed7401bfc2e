import type { Outcome } from '../contracts/host-protocol.ts'

export interface Faults {
  inARow: number
  /** The last one. */
  childId: string
  atMs: number
}

const TOLERATED = 2
const FIRST_REST_MS = 30_000
const LONGEST_REST_MS = 10 * 60_000

export const isHostFault = (outcome: Outcome): boolean =>
  outcome.kind === 'interrupted' || (outcome.kind === 'failed' && outcome.error.code === 'workspace_failed')

/** Leases that fail together count as one, and so do those of one child, which may itself be the cause. */
export function addFault(before: Faults | null, lease: { childId: string; createdAt: Date }, now: Date) {
  if (before && (before.childId === lease.childId || lease.createdAt.getTime() < before.atMs))
    return undefined
  const faults = { inARow: (before?.inARow ?? 0) + 1, childId: lease.childId, atMs: now.getTime() }
  const restMs = Math.min(LONGEST_REST_MS, FIRST_REST_MS * 2 ** (faults.inARow - TOLERATED - 1))
  return { faults, restsUntil: faults.inARow > TOLERATED ? new Date(now.getTime() + restMs) : null }
}

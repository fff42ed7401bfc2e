import type { State } from '../contracts/phases.ts'
import { UNDER_WAY_STATES } from '../contracts/phases.ts'
export interface DispatchFacts {
  sealed: boolean
  cancelRequested: boolean
  /** The states that at least one child is in. */
  childStates: readonly State[]
  hasLiveLease: boolean
  hasPendingPublication: boolean
  hasFailedPublication: boolean
  /** A claim that is yet to be taken, delivered or given back. */
  hasOpenClaim: boolean
  hasFailedBacklog: boolean
}

/** A dispatch has no state of its own: it follows from its children, leases, publications and claims. */
export function dispatchState(facts: DispatchFacts): State {
  const { childStates } = facts
  const underWay = childStates.some((state) => UNDER_WAY_STATES.includes(state))
  if (underWay || facts.hasLiveLease || facts.hasPendingPublication) return 'running'
  if (childStates.includes('quota-blocked')) return 'quota-blocked'
  if (!facts.sealed || childStates.includes('queued')) return 'queued'
  if (facts.hasOpenClaim) return 'running'
  if (facts.cancelRequested) return 'cancelled'
  if (childStates.includes('failed') || facts.hasFailedPublication || facts.hasFailedBacklog) return 'failed'
  // Children that were cancelled one by one leave work undone, which `completed` would hide.
  return childStates.includes('cancelled') ? 'cancelled' : 'completed'
}

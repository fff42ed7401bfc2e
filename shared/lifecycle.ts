export const STATES = [
  'queued',
  'quota-blocked',
  'admitted',
  'provisioning',
  'running',
  'checkpointing',
  'completed',
  'failed',
  'cancelled',
] as const

export type State = (typeof STATES)[number]

export const WAITING_STATES: readonly State[] = ['queued', 'quota-blocked']
export const UNDER_WAY_STATES: readonly State[] = ['admitted', 'provisioning', 'running', 'checkpointing']
export const FINAL_STATES: readonly State[] = ['completed', 'failed', 'cancelled']

const NEXT: Record<State, readonly State[]> = {
  queued: ['admitted', 'quota-blocked', 'completed', 'cancelled', 'failed'],
  'quota-blocked': ['queued', 'admitted', 'cancelled', 'failed'],
  admitted: ['provisioning', 'queued', 'cancelled', 'failed'],
  provisioning: ['running', 'queued', 'quota-blocked', 'cancelled', 'failed'],
  running: ['checkpointing', 'queued', 'cancelled', 'failed'],
  checkpointing: ['running', 'completed', 'queued', 'quota-blocked', 'cancelled', 'failed'],
  completed: [],
  failed: [],
  cancelled: [],
}

export const canMove = (from: State, to: State): boolean => NEXT[from].includes(to)
export const isWaiting = (state: State): boolean => WAITING_STATES.includes(state)
export const isFinal = (state: State): boolean => FINAL_STATES.includes(state)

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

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

/** The waits that have a phase of their own, and the state `queued`. Each comes with its words for a person. */
const WAITS = {
  'needs-approval': 'needs approval',
  'needs-peer': 'needs a peer',
  'needs-answer': 'needs an answer',
  'needs-review': 'in review',
  'needs-acceptance': 'needs acceptance',
}
type Wait = keyof typeof WAITS

/** Where a child is in its life. `advance` moves it from one to the next. */
export type Phase = State | Wait
const isWait = (phase: string): phase is Wait => phase in WAITS
export const PHASES: Phase[] = [...STATES, ...Object.keys(WAITS).filter(isWait)]

export const stateOf = (phase: Phase): State => (isWait(phase) ? 'queued' : phase)
export const describePhase = (phase: Phase): string => (isWait(phase) ? WAITS[phase] : phase)

/** Admission looks at the children in these phases, and moves them from one to another as their reason to wait changes. */
export const ADMISSION_PHASES: readonly Phase[] = ['queued', 'quota-blocked', 'needs-approval', 'needs-peer']

export const WAITING_STATES: readonly State[] = ['queued', 'quota-blocked']
export const UNDER_WAY_STATES: readonly State[] = ['admitted', 'provisioning', 'running', 'checkpointing']
export const FINAL_STATES: readonly State[] = ['completed', 'failed', 'cancelled']
export const isFinal = (phase: Phase): boolean => FINAL_STATES.includes(stateOf(phase))

const NEXT: Record<State, readonly State[]> = {
  queued: ['admitted', 'quota-blocked', 'completed', 'cancelled', 'failed'],
  'quota-blocked': ['queued', 'admitted', 'cancelled', 'failed'],
  admitted: ['provisioning', 'queued', 'quota-blocked', 'cancelled'],
  provisioning: ['running', 'queued', 'quota-blocked', 'completed', 'cancelled', 'failed'],
  running: ['checkpointing', 'queued', 'completed', 'cancelled', 'failed'],
  checkpointing: ['queued', 'completed', 'cancelled', 'failed'],
  completed: [],
  failed: [],
  cancelled: [],
}

/** What `oxfleet verify` holds the journal to. */
export const canMove = (from: State, to: State): boolean => NEXT[from].includes(to)

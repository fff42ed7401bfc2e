import type { Phase } from '../../shared/contracts/phases.ts'
import { describePhase, STATES, type State, stateOf } from '../../shared/contracts/phases.ts'
import type { Blocker } from '../../shared/contracts/receipts.ts'
import { inWords } from './format.ts'

export type Tone = 'idle' | 'starting' | 'active' | 'good' | 'warn' | 'bad'

export const TONES: Record<State, Tone> = {
  queued: 'idle',
  'quota-blocked': 'warn',
  admitted: 'starting',
  provisioning: 'starting',
  running: 'active',
  checkpointing: 'active',
  completed: 'good',
  failed: 'bad',
  cancelled: 'idle',
}

export const Badge = ({ tone, children }: { tone: Tone; children: string }) => (
  <span className="badge" data-tone={tone}>
    {children}
  </span>
)

/** Takes a child's phase too, which may say who it waits for. */
export const StateBadge = ({ state }: { state: Phase }) => (
  <Badge tone={state === stateOf(state) ? TONES[stateOf(state)] : 'warn'}>{describePhase(state)}</Badge>
)

/** A picture of figures that are given in words beside it. */
export const Meter = ({
  parts,
  whole,
}: {
  parts: [name: string, tone: Tone, amount: number][]
  whole: number
}) => (
  <div className="meter" aria-hidden>
    {parts.map(
      ([name, tone, amount]) =>
        amount > 0 && (
          <span
            key={name}
            data-tone={tone}
            style={{ width: `${(100 * amount) / Math.max(whole, amount)}%` }}
          />
        ),
    )}
  </div>
)

const FILL_ORDER: State[] = [
  'completed',
  'failed',
  'checkpointing',
  'running',
  'provisioning',
  'admitted',
  'quota-blocked',
  'cancelled',
]

export const totalOf = (counts: Record<State, number>): number =>
  STATES.reduce((sum, state) => sum + counts[state], 0)

export const Progress = ({ counts }: { counts: Record<State, number> }) => (
  <Meter parts={FILL_ORDER.map((state) => [state, TONES[state], counts[state]])} whole={totalOf(counts)} />
)

export const describeBlocker = ({ message, retryAt }: Blocker): string =>
  inWords(retryAt ? `${message} Next try: ${retryAt}.` : message)

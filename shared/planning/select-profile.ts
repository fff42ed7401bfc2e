import { EXTERNAL_PROFILE, GENERAL_PROFILE, type Profile } from '../config/profiles.ts'
import { isWriting, type Overflow, type Task } from '../contracts/dispatch-request.ts'
import type { Decision } from '../contracts/receipts.ts'

/** What a task has left to admission. */
export interface ProfileRequest {
  /** Null when it named its profile. */
  needs: Needs | null
  overflow: Overflow
}

export interface Needs {
  capabilities: string[]
  isWriting: boolean
}

export interface Candidate extends Pick<Profile, 'name' | 'capabilities' | 'readOnly'> {
  /** The share of its concurrency that is not in use. */
  free: number
  /** Of its recent attempts. */
  history?: { attempts: number; errors: number; meanMs: number | null } | undefined
}

export interface Choice {
  profile: string
  decisions: Decision[]
}

const WEIGHTS = { match: 0.4, capacity: 0.25, latency: 0.2, reliability: 0.15 }

export const needsOf = ({ capabilities, action }: Pick<Task, 'capabilities' | 'action'>): Needs => ({
  capabilities:
    capabilities.length > 0
      ? [...new Set(capabilities)]
      : [isWriting({ action }) ? 'implement' : action === 'plan' ? 'explore' : action],
  isWriting: isWriting({ action }),
})

export const isAble = ({ capabilities, readOnly }: Candidate, needs: Needs): boolean =>
  !(readOnly && needs.isWriting) && needs.capabilities.every((wanted) => capabilities.includes(wanted))

/** A specialist matches better than a generalist. With no history, a profile is taken to be middling. */
export function selectProfile(needs: Needs, candidates: readonly Candidate[]): Choice {
  const able = candidates.filter((candidate) => isAble(candidate, needs))
  const fastestMs = Math.min(...able.flatMap(({ history }) => history?.meanMs || []))
  const scored = able.map(({ name, capabilities, free, history }) => {
    const parts = {
      match: needs.capabilities.length / new Set(capabilities).size,
      capacity: Math.max(0, free),
      latency: history?.meanMs ? fastestMs / history.meanMs : 0.5,
      reliability: 1 - ((history?.errors ?? 0) + 1) / ((history?.attempts ?? 0) + 2),
    }
    const keys = ['match', 'capacity', 'latency', 'reliability'] as const
    const score = keys.reduce((sum, key) => sum + WEIGHTS[key] * parts[key], 0)
    return { name, score, detail: keys.map((key) => `${key} ${parts[key].toFixed(2)}`).join(', ') }
  })
  const [best, ...others] = scored.sort((a, b) => b.score - a.score)
  const wanted = needs.capabilities.join(', ')
  const rivals = others.map(({ name, score }) => `${name} ${score.toFixed(2)}`).join(', ')
  const reason = best
    ? `Of the profiles that can ${wanted}, ${best.name} scores best, ${best.score.toFixed(2)} (${best.detail})${rivals && `, before ${rivals}`}.`
    : `No profile has all of ${wanted}, so it runs as ${GENERAL_PROFILE}.`
  return { profile: best?.name ?? GENERAL_PROFILE, decisions: [{ rule: 'profile', reason }] }
}

/** Where a task goes when its profile is full. It waits when there is no such profile, or that is full too. */
export function overflowFrom(
  choice: Choice,
  overflow: Overflow,
  hasRoom: (profile: string) => boolean,
): Choice | undefined {
  const profile = {
    upgrade: GENERAL_PROFILE,
    external: EXTERNAL_PROFILE,
    queue: undefined,
    defer: undefined,
  }[overflow]
  if (!profile || !hasRoom(profile)) return undefined
  const reason = `${choice.profile} was full, and its overflow policy is ${overflow}, so it runs as ${profile}.`
  return { profile, decisions: [...choice.decisions, { rule: 'overflow', reason }] }
}

export const explainDeferral = (profile: string): Decision => ({
  rule: 'overflow',
  reason: `${profile} was full, and its overflow policy is defer, so it goes behind all other ready work.`,
})

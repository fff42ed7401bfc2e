import type { Config } from '../config/schema.ts'
import type { Question } from '../contracts/delegation.ts'
import { isWriting, type Task } from '../contracts/dispatch-request.ts'
import type { ClaimState } from '../contracts/events.ts'
import type { Policy } from '../contracts/policy.ts'
import type { Failure } from '../contracts/receipts.ts'

/** What admission needs of a task. It is kept on the child's row, because a task can be megabytes. */
export interface Terms
  extends Pick<
    Task,
    'action' | 'writeScopes' | 'capabilities' | 'domain' | 'excludedAgents' | 'continuation'
  > {
  /** It only merges the work of tasks that a goal's policy has let through. */
  isJoin?: boolean
}

export const PLAIN_TERMS: Terms = { action: 'implement', writeScopes: [], capabilities: [] }

export function termsOf(task: Task): Terms {
  const { action, capabilities, domain, excludedAgents, continuation, joins } = task
  const writeScopes = isWriting(task) ? task.writeScopes : []
  return { action, writeScopes, capabilities, domain, excludedAgents, continuation, isJoin: joins && true }
}

/** A capability that no profile has is one that a host or a peer must have. */
export const listHostNeeds = (
  { profiles }: Config,
  { capabilities }: Pick<Terms, 'capabilities'>,
): string[] =>
  capabilities.filter((needed) => !profiles.some((profile) => profile.capabilities.includes(needed)))

/** `check`: it needs a host only to be validated, as a peer's work does. `acceptance`: aligned evidence waits for a decision. */
export type Stage = 'work' | 'check' | 'acceptance'

export interface Applicant {
  id: string
  taskId: string
  terms: Terms
  stage: Stage
  forPeers: boolean
  approvedAt: Date | null
  question: Question | null
  claim: ClaimState | null
  attempt: number
  level: number
  parentId: string | null
  pullRequestId: string | null
}

export const awaitsPeer = ({ forPeers, stage }: Pick<Applicant, 'forPeers' | 'stage'>): boolean =>
  forPeers && stage === 'work'

export interface OpenDispatch {
  id: string
  conversationId: string
  concurrency: number
  repository: string
  forgeRepository: string | null
  goalId: string | null
  policy: Policy
  pausedBy: Failure | null
}

export interface LiveLease
  extends Pick<Applicant, 'taskId' | 'terms' | 'stage' | 'level' | 'forPeers'>,
    Pick<OpenDispatch, 'conversationId' | 'repository' | 'goalId'> {
  dispatchId: string
}

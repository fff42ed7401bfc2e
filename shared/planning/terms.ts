import type { Config } from '../config/schema.ts'
import type { Task } from '../contracts/dispatch-request.ts'
import { isWriting } from '../contracts/dispatch-request.ts'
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

/** What a child's next lease is for. A peer's work, and a task with the action `verify`, need a host only to `validate`. */
export type Mode = 'work' | 'validate'

export const firstModeOf = ({ action }: Pick<Terms, 'action'>): Mode =>
  action === 'verify' ? 'validate' : 'work'

/**
 * A child starts from the work of a `start` dependency, and takes in that of any other. It needs a `start` or a `part` to
 * complete, and the others only to end.
 */
export type DependencyKind = 'start' | 'part' | 'delegated' | 'integrated'

import { isWriting } from '../contracts/dispatch-request.ts'
import type { Policy } from '../contracts/policy.ts'
import { type Blocker, blockedBy } from '../contracts/receipts.ts'
import { Scopes } from '../contracts/scopes.ts'
import { awaitingClaim, awaitingDependencies, pausedFor } from '../lifecycle/blockers.ts'
import type { Terms } from '../planning/terms.ts'
import { clip } from '../text/text.ts'
import type { OpenDispatch, WaitingChild } from './snapshot.ts'

const list = (items: readonly string[]): string => clip(items.join(', '), 300) || 'none'

/** Why a goal's policy does not let a task be worked. */
export function checkPolicy(terms: Terms, policy: Policy): Blocker | undefined {
  const { allowedDomains, allowedWriteScopes, requireScopes } = policy
  const { domain, writeScopes } = terms
  if (terms.isJoin) return undefined
  if (allowedDomains && !allowedDomains.includes(domain ?? '')) {
    const own = domain === undefined ? 'It names no domain' : `Its domain is "${domain}"`
    return blockedBy('task_domain_not_allowed', `${own}, and its goal allows: ${list(allowedDomains)}.`, {
      scope: domain ?? null,
    })
  }
  if (requireScopes && isWriting(terms) && writeScopes.length === 0) {
    return blockedBy('write_scope_missing', 'It names no writeScopes, and its goal requires them.')
  }
  if (!allowedWriteScopes) return undefined
  const allowed = new Scopes(allowedWriteScopes)
  const scope = writeScopes.find((own) => !allowed.covers(own))
  const message = `Its scope "${scope}" is not within those that its goal allows: ${list(allowedWriteScopes)}.`
  return scope === undefined ? undefined : blockedBy('write_scope_not_allowed', message, { scope })
}

/** Whether the operator lets the child start. This is checked at admission, and once more before launch. */
export function checkPermission(
  child: Pick<WaitingChild, 'terms' | 'approvedAt' | 'forPeers'>,
  policy: Policy,
): Blocker | undefined {
  const breach = checkPolicy(child.terms, policy)
  if (breach) return breach
  if (child.terms.action === 'production' && !child.approvedAt) {
    return blockedBy('needs_approval', "It is a production action, and needs the operator's approval.", {
      resource: 'production',
    })
  }
  if (policy.spawning || child.forPeers) return undefined
  return blockedBy('paused', "Its goal's policy has spawning off.", { resource: 'spawning' })
}

/** Why a child could not start, however much capacity there were. `unmet` has the ids of the tasks that it waits for. */
export function checkReadiness(
  child: WaitingChild,
  { policy, pausedBy }: OpenDispatch,
  unmet: readonly string[] | undefined,
): Blocker | undefined {
  if (unmet) return checkPolicy(child.terms, policy) ?? awaitingDependencies(unmet)
  if (child.claim && child.claim !== 'held') return awaitingClaim
  if (pausedBy && child.attempt === 0 && child.parentId === null) return pausedFor(pausedBy)
  return checkPermission(child, policy)
}

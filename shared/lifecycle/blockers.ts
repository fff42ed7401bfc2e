import type { Phase, State } from '../contracts/phases.ts'
import {
  type Blocker,
  blockedBy,
  type ChildResult,
  type DispatchReceipt,
  type Failure,
} from '../contracts/receipts.ts'
import { traitsOf } from '../errors/codes.ts'
import { needsItsChecks } from './concerns.ts'

const NAMED = 3

export function awaitingDependencies(taskIds: readonly string[]): Blocker {
  const named = taskIds
    .toSorted()
    .slice(0, NAMED)
    .map((id) => `"${id}"`)
  const rest = taskIds.length > NAMED ? ` and ${taskIds.length - NAMED} more` : ''
  return blockedBy('dependency_not_ready', `Waits for ${named.join(', ')}${rest}.`, {
    needed: taskIds.length,
  })
}

export const explainNoSandbox = (problem: string): string =>
  `There is no sandbox: ${problem}\n` +
  'Without one, harnesses and their commands can read and change whatever their user can, your keys included. ' +
  'To accept that, set "sandbox: none" in oxfleet.yaml.'

export const awaitingClaim = blockedBy('dependency_not_ready', 'Waits for the claim on its issue.', {
  resource: 'claim',
})

const describeWork = (result: ChildResult): string =>
  result.validation.length === 0
    ? 'Its work is not validated'
    : `Its work passed ${needsItsChecks(result) ? 'only with its changed' : 'its'} checks`

export const awaitingAcceptance = (result: ChildResult): Blocker =>
  blockedBy('needs_approval', `${describeWork(result)}, and waits to be accepted.`, {
    resource: 'acceptance',
  })

export const awaitingAnswer = ({ text }: { text: string }): Blocker => blockedBy('needs_input', text)

export const pausedFor = ({ code, message }: Failure): Blocker =>
  blockedBy('paused', message, { resource: 'failures', scope: code })

export function awaitingReviewers(repository: string, limit: number, used: number): Blocker {
  const message = `${used} pull requests are open or on their way, and pullRequests.maxOpen is ${limit}.`
  return blockedBy('capacity_deferred', message, {
    resource: 'open_pull_requests',
    scope: repository,
    limit,
    used,
    needed: 1,
  })
}

/** It has no figures, which would change with every request. */
export const finishingFirst = (scope: string, isDay: boolean): Blocker =>
  blockedBy(
    'cost_ceiling',
    `What is left of the ${isDay ? 'day' : 'dispatch'}'s cost ceiling probably cannot finish every task, so others finish first. This one goes on with what they leave.`,
    { resource: 'finishing_first', scope },
  )

/** Whether a child that is blocked so will start with nobody's help. Others' use of a cloud's quota comes and goes. */
export function mayPass({ code, resource, retryAt, limit, needed }: Blocker): boolean {
  if (code === 'capacity_deferred' || /^(reading|cloud_unavailable|finishing_first)$/.test(resource ?? ''))
    return true
  return code === 'cloud_quota' ? (needed ?? 0) <= (limit ?? Number.POSITIVE_INFINITY) : retryAt !== null
}

/** Whether a queued child that is blocked so goes on only when somebody decides or changes something. */
export const needsOperator = ({ code, resource }: Blocker): boolean =>
  traitsOf(code).needsPerson ||
  (code === 'capability_unavailable' && /^(host|no_peer|lane|profile|pool)$/.test(resource ?? ''))

/** Whether a waiting child, queued or blocked, goes on only when somebody acts. */
export const needsPerson = (why: Blocker): boolean =>
  traitsOf(why.code).isQuota ? !mayPass(why) : needsOperator(why)

/** As `needsOperator`, less its dispatch's pause, which is told once and not for each child. */
export const needsOperatorItself = (why: Blocker): boolean =>
  needsOperator(why) && why.resource !== 'failures'

/** The phase of a child that admission keeps waiting for this reason. */
export function phaseFor({ code, resource }: Blocker): Phase {
  if (traitsOf(code).isQuota) return 'quota-blocked'
  if (code === 'needs_approval') return 'needs-approval'
  return resource === 'peer' || resource === 'no_peer' ? 'needs-peer' : 'queued'
}

/** The command with which a person lets this one child go on. */
export function verbFor({ code, resource }: Blocker): 'answer' | 'approve' | 'accept' | undefined {
  if (code === 'needs_input') return 'answer'
  if (code === 'needs_approval') return resource === 'production' ? 'approve' : 'accept'
  return undefined
}

/** Whether it waits for a word about this one child, and not for a change that frees many. */
export const isPersonal = (why: Blocker): boolean => verbFor(why) !== undefined

/** Whether nothing more of a dispatch can run until then. A wait behind another child is no way out. */
export function awaitsOperator(
  { state, backlog }: Pick<DispatchReceipt, 'state' | 'backlog'>,
  children: readonly { state: State; blockedBy: Blocker | null }[],
): boolean {
  const waiting = [
    ...children.filter((child) => child.state === 'queued').map(({ blockedBy }) => blockedBy),
    ...(backlog?.isOpen ? [backlog.blockedBy] : []),
  ]
  const isBehind = ({ code, resource }: Blocker) =>
    (code === 'dependency_not_ready' && !resource) || resource === 'computers_per_chat'
  return (
    state === 'queued' &&
    waiting.some((why) => why && needsOperator(why)) &&
    waiting.every((why) => why && (needsOperator(why) || isBehind(why)))
  )
}

export const awaitingReview = (result: ChildResult): Blocker =>
  blockedBy('dependency_not_ready', `${describeWork(result)}, and is being reviewed.`)

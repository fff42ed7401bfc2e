import { describeActs } from '../../shared/contracts/acts.ts'
import type { ChildFacts } from '../../shared/contracts/events.ts'
import { describeLandingState } from '../../shared/contracts/landing.ts'
import { describePhase, isFinal } from '../../shared/contracts/phases.ts'
import type {
  AttemptReceipt,
  ChildReceipt,
  Concern,
  DispatchReceipt,
  Preview,
  PullRequestLink,
} from '../../shared/contracts/receipts.ts'
import type { DispatchStats } from '../../shared/contracts/stats.ts'
import { traitsOf } from '../../shared/errors/codes.ts'
import { needsOperatorItself, verbFor } from '../../shared/lifecycle/blockers.ts'
import { describeConcern, nameConcerns } from '../../shared/lifecycle/concerns.ts'
import {
  describeBacklog,
  describeForecast,
  listKin,
  nameBacklog,
  summarize,
} from '../../shared/lifecycle/summarize.ts'
import { clip, count, oneLine } from '../../shared/text/text.ts'
import { formatUsd } from '../../shared/units/money.ts'
import { indent, table } from './terminal.ts'

const COMMANDS_SHOWN = 5
const WAITS_SHOWN = 20

export const nameOf = (taskId: string): string => clip(oneLine(taskId), 32)

export function describePreview(
  preview: Preview,
  repository: string,
  cost = describeForecast(preview),
): string {
  const { tasks, concurrency, costCeilingUsd, validate, unvalidated, sandbox, labels } = preview
  const more = validate.length - COMMANDS_SHOWN
  const checks = [
    ...validate.slice(0, COMMANDS_SHOWN).map((command) => clip(oneLine(command), 200)),
    ...(more > 0 ? [`and ${more} more`] : []),
    ...(labels && validate.length === 0 ? ['none, so any change passes'] : []),
    ...(!labels && unvalidated > 0 ? [`none for ${count(unvalidated, 'task')}, so any change passes`] : []),
  ]
  const what = labels ? `Backlog of ${nameBacklog(labels)} (${tasks} to take now)` : count(tasks, 'task')
  return [
    `${what} on ${repository}, concurrency ${concurrency}, cost ceiling ${formatUsd(costCeilingUsd)}`,
    `Cost: ${cost}`,
    `Validation: ${checks.join(`\n${' '.repeat(12)}`)}`,
    ...(sandbox === 'none' ? ['Sandbox: none. Harnesses can reach whatever their user can.'] : []),
  ].join('\n')
}

export const describePullRequest = ({ url, state, base, notice }: PullRequestLink): string =>
  oneLine(`${url} (${state === 'open' ? `into ${base}` : state}) ${notice ?? ''}`)

export const listConcerns = (concerns: readonly Concern[] = []): string =>
  concerns.map((concern) => `! ${describeConcern(concern).replaceAll('\n', '\n  ')}`).join('\n')

/** What is worth knowing about a child beside its state. */
export function detailOf(facts: ChildFacts): string {
  const { error, result } = facts
  if (error) return `${error.code}: ${oneLine(error.message)}`
  const concerns = nameConcerns(result?.concerns)
  return `${concerns && `(${concerns}) `}${describeWhere(facts)}`
}

function describeWhere({ blockedBy, publication, result }: ChildFacts): string {
  if (publication?.error && publication.state !== 'published') {
    return `not published${publication.state === 'pending' ? ' yet' : ''}: ${oneLine(publication.error.message)}`
  }
  if (publication?.state === 'pending') return 'publishing'
  if (publication?.pullRequest) return describePullRequest(publication.pullRequest)
  return oneLine(blockedBy?.message ?? result?.branch ?? (result?.alreadyDone ? 'already done' : ''))
}

export const describeAttempts = (attempts: readonly AttemptReceipt[]): string =>
  attempts
    .map(({ number, profile, accepted, error, ranMs }) => {
      const verdict = error
        ? `${error.code}: ${clip(oneLine(error.message), 160)}`
        : accepted
          ? 'accepted'
          : 'no verdict'
      return `Attempt ${number} as ${profile}, ${(ranMs / 1000).toFixed(1)} s: ${verdict}`
    })
    .join('\n')

export function describeStats({ total, waves, profiles }: DispatchStats): string {
  const percent = (share: number | null) => (share === null ? '' : `${Math.round(share * 100)}%`)
  function row(name: string, figures: DispatchStats['total']) {
    const { attempts, retries, successRate, waitedSeconds, ranSeconds, utilisation } = figures
    const means = [waitedSeconds, ranSeconds].map((sum) => `${(sum / Math.max(1, attempts)).toFixed(1)} s`)
    return [name, attempts, retries, percent(successRate), ...means, percent(utilisation)]
  }
  return table([
    ['', 'ATTEMPTS', 'RETRIES', 'ACCEPTED', 'MEAN WAIT', 'MEAN RUN', 'UTILISATION'],
    ...waves.map((figures) => row(`wave ${figures.wave}`, figures)),
    ...profiles.map((figures) => row(figures.profile, figures)),
    row('all', total),
  ])
}

export function describeDispatch(dispatch: DispatchReceipt, children: readonly ChildReceipt[]): string {
  const rows = children.map((child) => [
    child.id,
    nameOf(child.taskId),
    child.wave,
    describePhase(child.phase),
    clip(child.landing ? oneLine(describeLandingState(child.landing)) : detailOf(child), 200),
  ])
  const lines = [
    summarize(dispatch),
    ...listKin(dispatch).map(({ words, dispatchId }) => `${words} ${dispatchId}.`),
    ...describeBacklog(dispatch),
    ...(dispatch.acts.some(({ by }) => by !== 'operator') ? [`It was ${describeActs(dispatch.acts)}.`] : []),
  ].join('\n')
  return rows.length > 0 ? `${table([['CHILD', 'TASK', 'WAVE', 'STATE', ''], ...rows])}\n\n${lines}` : lines
}

function describeWaits(children: readonly ChildReceipt[]): string[] {
  const lines = children.flatMap(({ id, taskId, blockedBy }) => {
    const verb = blockedBy && verbFor(blockedBy)
    return blockedBy && needsOperatorItself(blockedBy)
      ? `${nameOf(taskId)}: ${blockedBy.message}${verb ? ` To go on: oxfleet ${verb} ${id}` : ''}`
      : []
  })
  return lines.length > WAITS_SHOWN
    ? [...lines.slice(0, WAITS_SHOWN), `and ${lines.length - WAITS_SHOWN} more`]
    : lines
}

/** How a run ended: the cause of each failure in full, and where the work is. */
export function describeEnd(dispatch: DispatchReceipt, children: readonly ChildReceipt[]): string {
  const causes = children.flatMap(({ id, taskId, error, publication, attempts }) => {
    const cause = error ?? publication?.error
    const earlier = error && attempts.length > 1 ? `${indent(describeAttempts(attempts))}\n` : ''
    return cause && !traitsOf(cause.code).isKnockOn
      ? [`${nameOf(taskId)} (${id}): ${cause.code}\n${earlier}${indent(cause.message)}\n`]
      : []
  })
  // The preview has said which tasks have no validation.
  const concerns = children.flatMap(({ id, taskId, state, result }) => {
    const text = listConcerns(result?.concerns?.filter(({ code }) => code !== 'no_validation'))
    return state === 'completed' && text ? `${nameOf(taskId)} (${id}) needs a look\n${indent(text)}\n` : []
  })
  const published = children.filter(({ publication }) => publication?.state === 'published')
  const where = published[0]?.publication?.pullRequest
    ? count(published.length, 'pull request')
    : `${count(published.length, 'branch', 'branches')} under oxfleet/${dispatch.id.slice(0, 8)}/`
  const blocker = children.find(({ state }) => state === 'quota-blocked')?.blockedBy
  const canResume =
    isFinal(dispatch.state) &&
    dispatch.state !== 'completed' &&
    children.some(({ state, publication }) => state !== 'completed' || publication?.state === 'failed')
  return [
    ...causes,
    ...concerns,
    summarize(dispatch),
    published.length > 0 && `${where} in ${dispatch.repository}`,
    published.length > 0 &&
      !children.some(({ landing }) => landing) &&
      `To land the work: oxfleet land ${dispatch.id}`,
    ...describeBacklog(dispatch),
    Boolean(dispatch.backlog?.drafted?.proposals) && 'To see them: oxfleet proposals',
    blocker?.message,
    ...describeWaits(children),
    dispatch.pausedBy &&
      `${dispatch.backlog ? '' : `${dispatch.pausedBy.message}\n`}To go on all the same: oxfleet resume ${dispatch.id}`,
    blocker?.resource === 'dispatch_cost' && `To go on: oxfleet resume ${dispatch.id} --cost-ceiling USD`,
    canResume && `To go on with what is unfinished: oxfleet resume ${dispatch.id}`,
  ]
    .filter(Boolean)
    .join('\n')
}

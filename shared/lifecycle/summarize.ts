import { nameActor } from '../contracts/acts.ts'
import type { Evidence } from '../contracts/evidence.ts'
import type { LaneBudget } from '../contracts/lanes.ts'
import { STATES } from '../contracts/phases.ts'
import type { DispatchReceipt, OriginKind, Preview, Usage } from '../contracts/receipts.ts'
import { count } from '../text/text.ts'
import { formatCost, formatUsd, toNanos, toUsd } from '../units/money.ts'

export const describeCounts = (counts: DispatchReceipt['counts']): string =>
  STATES.flatMap((state) => (counts[state] > 0 ? [`${counts[state]} ${state}`] : [])).join(', ')

/** Rounded down, so that 100% means all. */
export const formatCachedShare = ({ cachedShare }: Usage): string =>
  cachedShare === null ? '' : `${Math.floor(cachedShare * 100)}%`

/** Goes after a count of input or of requests. It is empty when nothing was read from a cache. */
export const describeCached = (usage: Usage): string =>
  usage.cachedShare ? ` (${formatCachedShare(usage)} of input from cache)` : ''

export const describeUsage = (usage: Usage): string =>
  `${count(usage.requests, 'model request')}${describeCached(usage)}, ${formatCost(usage)}`

export function describeCompute({ costUsd, heldUsd }: DispatchReceipt['compute']): string {
  if (costUsd + heldUsd === 0) return ''
  return `, and machines for ${heldUsd > 0 ? 'up to' : 'an estimated'} ${formatUsd(costUsd + heldUsd)}`
}

export function describeForecast({ forecast, tasks, costCeilingUsd }: Preview): string {
  if (!forecast) return 'not known, since no task like these has ended in this repository yet.'
  const { lowUsd, highUsd, basedOn, availableUsd, likelyToFinish } = forecast
  const range = highUsd > 0 ? `${formatUsd(lowUsd)} to ${formatUsd(highUsd)}` : formatUsd(0)
  const money =
    availableUsd < costCeilingUsd ? `The ${formatUsd(availableUsd)} left of today's ceiling` : 'The ceiling'
  const share =
    likelyToFinish >= tasks
      ? `all of it${highUsd > availableUsd ? ', but may not' : ''}`
      : `about ${likelyToFinish} of ${count(tasks, 'task')}`
  return `an estimated ${range}, going by ${count(basedOn, 'earlier task')} here. ${money} is likely to finish ${share}.`
}

export const sharesCeiling = ({ origin, watchId, continuedBy }: DispatchReceipt): boolean =>
  origin !== null || watchId !== null || continuedBy.length > 0

export function describeSpend(dispatch: DispatchReceipt): string {
  const { usage, compute, chargedUsd, costCeilingUsd } = dispatch
  const shared = sharesCeiling(dispatch)
    ? `; with the dispatches that share its ceiling, ${formatUsd(chargedUsd)}`
    : ''
  return `${describeUsage(usage)}${describeCompute(compute)}${shared} of ${formatUsd(costCeilingUsd)}`
}

const ORIGINS: Record<OriginKind, [from: string, to: string]> = {
  resume: ['This resumes', 'Resumed as'],
  retry: ['This retries a child of', 'A child was retried in'],
  'follow-up': ['This follows up on a pull request of', 'A pull request was followed up in'],
  proof: ['This checks the base of', 'Its base was checked in'],
  landing: ['This validates the landing of work of', 'Its landing was validated in'],
}

/** The dispatch that this one was made from, and those that were made from it, each with words to go before its id. */
export const listKin = ({
  origin,
  continuedBy,
}: DispatchReceipt): { words: string; dispatchId: string }[] => [
  ...(origin ? [{ ...origin, words: ORIGINS[origin.kind][0] }] : []),
  ...continuedBy.map((later) => ({ ...later, words: ORIGINS[later.kind][1] })),
]

export const summarize = (dispatch: DispatchReceipt): string =>
  `Dispatch ${dispatch.id} ${dispatch.state}: ${describeCounts(dispatch.counts) || 'no issue was taken'}; ${describeSpend(dispatch)}.`

const LEFT_SHOWN = 10

/** What a dispatch's dealings with its forge leave for a person to know, a sentence to a line. */
export function describeBacklog({ backlog, stuckClaims }: DispatchReceipt): string[] {
  const { error, blockedBy, drafted, left = [] } = backlog ?? {}
  return [
    blockedBy?.message,
    error && `It stopped taking issues: ${error.message}`,
    ...left.slice(0, LEFT_SHOWN).map(({ number, reason }) => `Issue #${number} was not taken: ${reason}.`),
    left.length > LEFT_SHOWN && 'More issues were not taken.',
    drafted?.error && `No issues were proposed: ${drafted.error.message}`,
    drafted && !drafted.error && `${count(drafted.proposals, 'issue')} proposed for its goal.`,
    ...stuckClaims.map(
      ({ issue, error }) => `The claim on issue #${issue} is not released yet: ${error.message}`,
    ),
  ].filter((line) => typeof line === 'string')
}

const USES: [keyof Usage['unproductive'], string][] = [
  ['undecided', 'Work in progress'],
  ['review', 'Reviews'],
  ['failedAttempts', 'Failed attempts'],
  ['cancelledWork', 'Cancelled work'],
  ['brokenStreams', 'Broken streams'],
  ['chat', 'Chat'],
  ['direct', 'Direct requests'],
  ['proposals', 'Proposals'],
]

/** What the raw usage went on, leaving out what took none of it. */
export function usesOf({ productive, unproductive, costUsd }: Usage) {
  const rest = USES.map(([use, label]) => ({ use, label, ...unproductive[use] }))
  const left = toUsd(rest.reduce((left, share) => left - toNanos(share.costUsd), toNanos(costUsd)))
  return [{ use: 'productive', label: 'Accepted work', ...productive, costUsd: left } as const, ...rest]
    .map(({ use, label, inputTokens, outputTokens, costUsd }) => ({
      use,
      label,
      tokens: inputTokens + outputTokens,
      costUsd,
    }))
    .filter(({ tokens, costUsd }) => tokens > 0 || costUsd > 0)
}

const SOURCES = { config: 'configured', headers: 'from headers', throttling: 'from 429s' }
const WINDOWS: Record<number, string> = { 1: 'second', 60: 'minute', 3600: 'hour', 86400: 'day' }

export function describeBudget({
  unit,
  limit,
  windowSeconds: seconds,
  source,
  estimated,
}: LaneBudget): string {
  const amount = `${estimated ? 'about ' : ''}${limit.toLocaleString('en-US')}`
  const rate = seconds === null ? 'at once' : `${unit} per ${WINDOWS[seconds] ?? `${seconds} s`}`
  return `${amount} ${rate} (${SOURCES[source]})`
}

export const nameBacklog = (labels: readonly string[]): string =>
  labels.length > 0
    ? `issues labelled ${labels.map((label) => `"${label}"`).join(' and ')}`
    : 'all open issues'

const EVIDENCE: Record<Evidence['status'], string> = {
  aligned: 'kept to its terms',
  drifted: 'went beyond its terms',
  rejected: 'was turned down',
  missing: 'never came',
  cancelled: 'was cancelled',
}

/** What follows "The result". */
export const describeEvidence = ({ status, agent, decidedBy }: Evidence): string =>
  [
    agent && `from ${agent} `,
    EVIDENCE[status],
    decidedBy &&
      `${status === 'aligned' ? ', and was accepted' : ''} ${decidedBy === 'checks' ? 'automatically' : `by ${nameActor(decidedBy)}`}`,
  ]
    .filter(Boolean)
    .join('')

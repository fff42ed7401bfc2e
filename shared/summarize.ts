import type { LaneBudget } from './contracts/lanes.ts'
import type { DispatchReceipt, Usage } from './contracts/receipts.ts'
import { STATES } from './lifecycle.ts'
import { formatUsd, toNanos, toUsd } from './money.ts'
import { count } from './text.ts'

export const describeCounts = (counts: DispatchReceipt['counts']): string =>
  STATES.flatMap((state) => (counts[state] > 0 ? [`${counts[state]} ${state}`] : [])).join(', ')

export const describeUsage = ({ requests, costUsd, estimated }: Usage): string =>
  `${count(requests, 'model request')}, ${estimated ? 'an estimated ' : ''}${formatUsd(costUsd)}`

export function describeSpend({
  usage,
  resumes,
  resumedBy,
  chargedUsd,
  costCeilingUsd,
}: DispatchReceipt): string {
  const shared =
    resumes || resumedBy ? `; with the dispatches that share its ceiling, ${formatUsd(chargedUsd)}` : ''
  return `${describeUsage(usage)}${shared} of ${formatUsd(costCeilingUsd)}`
}

export const summarize = (dispatch: DispatchReceipt): string =>
  `Dispatch ${dispatch.id} ${dispatch.state}: ${describeCounts(dispatch.counts)}; ${describeSpend(dispatch)}.`

const USES: [keyof Usage['unproductive'], string][] = [
  ['undecided', 'Work in progress'],
  ['failedAttempts', 'Failed attempts'],
  ['cancelledWork', 'Cancelled work'],
  ['brokenStreams', 'Broken streams'],
  ['chat', 'Chat'],
  ['direct', 'Direct requests'],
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

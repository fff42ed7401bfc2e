import type { FleetUsage, LaneView } from '../../shared/contracts/lanes.ts'
import type { Usage } from '../../shared/contracts/receipts.ts'
import { formatCost, formatUsd } from '../../shared/money.ts'
import { describeBudget, formatCachedShare, usesOf } from '../../shared/summarize.ts'
import { table } from '../terminal.ts'

const whole = (n: number) => n.toLocaleString('en-US')

export function describeLanes(lanes: readonly LaneView[]): string {
  const rows = lanes.map(({ name, state, budgets }) => [
    name,
    state,
    budgets.map(describeBudget).join('; ') || 'no limit seen yet',
  ])
  const problems = lanes.flatMap(({ problems }) => problems.map(({ message }) => message))
  return [table([['LANE', 'STATE', 'BUDGET'], ...rows]), ...problems].join('\n')
}

export function describeLaneUsage({ items }: FleetUsage): string {
  const rows = items.map(({ lane, usage, refused, movedHere }) => [
    lane,
    ...[usage.requests, refused, movedHere, usage.raw.inputTokens].map(whole),
    formatCachedShare(usage),
    whole(usage.raw.outputTokens),
    formatCost(usage),
  ])
  return table([
    ['LANE', 'REQUESTS', 'REFUSED', 'MOVED HERE', 'TOKENS IN', 'CACHED', 'TOKENS OUT', 'COST'],
    ...rows,
  ])
}

export function describeUses(usage: Usage): string {
  const rows = usesOf(usage).map(({ label, tokens, costUsd }) => [label, whole(tokens), formatUsd(costUsd)])
  return table([['SPENT ON', 'TOKENS', 'COST'], ...rows])
}

import Papa from 'papaparse'
import { type RequestView, requestView } from '../../shared/contracts/fleet.ts'
import type { FleetUsage, LaneView } from '../../shared/contracts/lanes.ts'
import type { Usage } from '../../shared/contracts/receipts.ts'
import { describeBudget, formatCachedShare, usesOf } from '../../shared/lifecycle/summarize.ts'
import { formatCost, formatUsd } from '../../shared/units/money.ts'
import { table } from './terminal.ts'

/** A provider names the served model, so a cell that a spreadsheet would run as a formula gets a leading apostrophe. */
export const toLedgerCsv = (requests: readonly RequestView[]): string =>
  Papa.unparse(
    {
      fields: Object.keys(requestView.shape),
      // A very small number would otherwise be written with an exponent.
      data: requests.map((request) => ({ ...request, costUsd: request.costUsd?.toFixed(9) })),
    },
    { escapeFormulae: /^[=+\-@\t\r]/, newline: '\n' },
  ).trimEnd()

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

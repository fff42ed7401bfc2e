import type { DispatchReceipt, Usage } from './contracts/receipts.ts'
import { STATES } from './lifecycle.ts'
import { formatUsd } from './money.ts'
import { count } from './text.ts'

export const describeCounts = (counts: DispatchReceipt['counts']): string =>
  STATES.flatMap((state) => (counts[state] > 0 ? [`${counts[state]} ${state}`] : [])).join(', ')

export const describeUsage = ({ requests, costUsd, estimated }: Usage): string =>
  `${count(requests, 'model request')}, ${estimated ? 'an estimated ' : ''}${formatUsd(costUsd)}`

export function summarize({ id, state, counts, usage, costCeilingUsd }: DispatchReceipt): string {
  return `Dispatch ${id} ${state}: ${describeCounts(counts)}; ${describeUsage(usage)} of ${formatUsd(costCeilingUsd)}.`
}

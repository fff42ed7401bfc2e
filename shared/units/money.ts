// Money is whole nano-dollars inside, so sums are exact. A double holds them up to nine million dollars.
const NANOS_PER_USD = 1e9

export const MAX_USD = 1_000_000

export const toNanos = (usd: number): number => Math.round(usd * NANOS_PER_USD)
export const toUsd = (nanos: number): number => nanos / NANOS_PER_USD

export function formatUsd(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`
}

/** What no provider has stated is charged at the most that it can have been. */
export const formatCost = ({ costUsd, estimated }: { costUsd: number; estimated: boolean }): string =>
  `${estimated ? 'at most ' : ''}${formatUsd(costUsd)}`

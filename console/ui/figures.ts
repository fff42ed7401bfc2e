import type { Figures } from '../../shared/contracts/stats.ts'
import { formatDuration } from './format.ts'
import type { Columns } from './table.tsx'

export const formatShare = (share: number | null): string =>
  share === null ? '–' : `${Math.round(share * 100)}%`

const mean = (seconds: number, attempts: number) =>
  attempts === 0 ? '–' : formatDuration((1000 * seconds) / attempts)

export const FIGURE_COLUMNS: Columns<Figures> = {
  Attempts: ({ attempts }) => attempts,
  Retries: ({ retries }) => retries,
  Accepted: ({ successRate }) => formatShare(successRate),
  'Mean wait': ({ waitedSeconds, attempts }) => mean(waitedSeconds, attempts),
  'Mean run': ({ ranSeconds, attempts }) => mean(ranSeconds, attempts),
}

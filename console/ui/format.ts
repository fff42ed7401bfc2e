import Anser from 'anser'
import type { Figures } from '../../shared/contracts/stats.ts'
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

const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 })
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' })
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' })

export const formatCount = (n: number): string => (n < 10_000 ? n.toLocaleString('en-US') : compact.format(n))

export function formatTime(time: string): string {
  const date = new Date(time)
  return (date.toDateString() === new Date().toDateString() ? clock : calendar).format(date)
}

export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000))
  if (ms < 9950) return `${(Math.max(0, ms) / 1000).toFixed(1)} s`
  if (seconds < 60) return `${seconds} s`
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`
}

/** An error may quote a command's coloured output. */
export const withoutAnsi = (text: string): string => Anser.ansiToText(text)

/** The last part of a repository's path or URL. */
export const nameOfRepository = (address: string): string =>
  address
    .replace(/(\/?\.git)?\/*$/, '')
    .split(/[/:]/)
    .at(-1) || address

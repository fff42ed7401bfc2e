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
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' })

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

const FIELD_NAMES: Record<string, string> = {
  baseRef: 'base',
  costCeilingUsd: 'cost ceiling',
  goalId: 'goal',
  validate: 'validation',
}

/** Such as "Task 2, depends on" for `tasks[1].dependsOn`. */
const nameField = (path: string): string =>
  path
    .replace(/^tasks\[(\d+)\]/, (_, n) => `task ${Number(n) + 1}`)
    .replace(/\[\d+\]/g, '')
    .split('.')
    .map((key) => FIELD_NAMES[key] ?? key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`))
    .join(', ')

const FIELD_PATH =
  /^(tasks|backlog|repository|baseRef|costCeilingUsd|concurrency|goalId|validate|setup|profile)[\w.[\]]*(?=: )|\btasks\[\d+\][\w.]*/gm

/** A message of the server's as a page shows it: with no colours, no paths of fields, and times in the reader's own form. */
export const inWords = (message: string): string =>
  withoutAnsi(message)
    .replace(FIELD_PATH, (path, atStart) =>
      nameField(path).replace(/^./, (first) => (atStart ? first.toUpperCase() : first)),
    )
    .replace(/\b\d{4}-\d\d-\d\dT[\d:.]+Z/g, (time) =>
      Number.isNaN(Date.parse(time)) ? time : formatTime(time),
    )

/** The last part of a repository's path or URL. */
export const nameOfRepository = (address: string): string =>
  address
    .replace(/(\/?\.git)?\/*$/, '')
    .split(/[/:]/)
    .at(-1) || address

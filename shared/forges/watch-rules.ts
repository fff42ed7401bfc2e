import type { Failure } from '../contracts/receipts.ts'

/** One of the backlog dispatches that a watch has made. */
export interface Round {
  id: string
  baseRef: string
  baseCommit: string
  finishedAt: Date | null
  /** It may still take issues. */
  isOpen: boolean
  error: Failure | null
  hasChildren: boolean
}

/** With the default `pollSeconds`, five minutes and six hours. */
const FIRST_POLLS = 10
const MOST_POLLS = 720

/** When a watch may begin again. Each round in a row that broke down or took nothing doubles the wait. `rounds` are newest first. */
export function findRetryTime(rounds: readonly Round[], pollMs: number): Date | null {
  const [last] = rounds
  const good = rounds.findIndex(({ error, hasChildren }) => !error && hasChildren)
  const bad = good === -1 ? rounds.length : good
  if (!last?.finishedAt || bad === 0) return null
  return new Date(
    +last.finishedAt + pollMs * Math.min(MOST_POLLS, (last.error ? FIRST_POLLS : 1) * 2 ** (bad - 1)),
  )
}

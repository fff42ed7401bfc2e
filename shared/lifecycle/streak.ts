import type { Failure } from '../contracts/receipts.ts'
import { clip } from '../text/text.ts'

/** The children of a dispatch that have failed since one last completed. */
export interface Streak {
  all: number
  /** The last of those that failed in the same `way`. */
  alike: number
  way: string
}

/** So many times the limit are too many, however they fail. */
const UNLIKE = 3

/** A message's first line is Oxfleet's own, and names the command. Ids and counts differ from child to child. */
const wayOf = ({ code, message }: Failure): string =>
  clip(`${code} ${message.split('\n', 1).join('')}`, 500)
    .replace(/ Its last words:$/, '')
    .replace(/[0-9a-f-]{7,}|\d+(?= s\b)/g, '')

/** With `pausedBy` once the failures say more about the commands, the repository or the model than about the tasks. */
export function addFailure(
  before: Streak | null,
  error: Failure,
  limit: number | null,
): { streak: Streak; pausedBy?: Failure } {
  const way = wayOf(error)
  const streak = { way, all: (before?.all ?? 0) + 1, alike: before?.way === way ? before.alike + 1 : 1 }
  if (limit === null || (streak.alike < limit && streak.all < UNLIKE * limit)) return { streak }
  const what =
    streak.alike >= limit
      ? `${streak.alike} children in a row failed in the same way`
      : `${streak.all} children in a row failed`
  return {
    streak,
    pausedBy: {
      code: error.code,
      message: `Paused, because ${what}. The last, with ${error.code}: ${clip(error.message, 500)}`,
    },
  }
}

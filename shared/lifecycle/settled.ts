import { type LandingState, OPEN_LANDING_STATES } from '../contracts/landing.ts'
import { isFinal, type State } from '../contracts/phases.ts'

export const SETTLED_NOTICE =
  'Its checkpoint and output have been removed, as retention.settledDays says of work that has been dealt with.'

export interface Piece {
  id: string
  state: State
  /** Its dispatch has ended, and so has all that follows from that, such as publishing. */
  isClosed: boolean
  /** It only validates, or works for another child, so nobody has to deal with it. */
  isAncillary: boolean
  /** It finished, and its branch could not be pushed. */
  isUnpublished: boolean
  /** A plan is once it has been used. */
  isDismissed: boolean
  /** Its pull request was merged or closed. */
  hasPullEnded: boolean
  settledAt: Date | null
  landing: LandingState | null
  continues: string | null
}

type Links = readonly (readonly [string, string])[]

/**
 * The children whose stored work nothing can need again, and those of them that have been so since `before`. Children that are
 * linked, as by a dependency or a retry, build on each other's checkpoints, so they go all together or not at all.
 */
export function findSettled(pieces: readonly Piece[], links: Links, before: Date) {
  const heirs = new Map(pieces.map((piece) => [piece.continues, piece]))
  function isSettled({ id, state, landing, ...piece }: Piece): boolean {
    if (!isFinal(state) || !piece.isClosed || (landing && OPEN_LANDING_STATES.includes(landing))) return false
    const heir = heirs.get(id)
    const isOutdone = heir !== undefined && (state !== 'completed' || heir.state === 'completed')
    if (piece.isAncillary || isOutdone || piece.isDismissed || landing === 'discarded') return true
    if (piece.isUnpublished) return false
    // A follow-up shares the pull request and the landing of work that may have gone in without it.
    return state === 'completed' && (piece.hasPullEnded || landing === 'landed')
  }
  const settled = pieces.filter(isSettled)
  const old = settled.filter(({ settledAt }) => settledAt !== null && settledAt < before)
  return { settled: keepWholeGroups(settled, links), due: keepWholeGroups(old, links) }
}

/** The ids of those that are linked only to each other. */
function keepWholeGroups(pieces: readonly Piece[], links: Links): Set<string> {
  const settled = new Set(pieces.map(({ id }) => id))
  const neighbours = new Map<string, string[]>(links.flat().map((id) => [id, []]))
  for (const [a, b] of links) {
    neighbours.get(a)?.push(b)
    neighbours.get(b)?.push(a)
  }
  // The list grows as it is walked.
  const needed = [...neighbours.keys()].filter((id) => !settled.has(id))
  for (const id of needed)
    for (const next of neighbours.get(id) ?? []) if (settled.delete(next)) needed.push(next)
  return settled
}

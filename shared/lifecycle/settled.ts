import { isDealtWith, type LandingState, OPEN_LANDING_STATES } from '../contracts/landing.ts'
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
  isDismissed: boolean
  isMerged: boolean
  landing: LandingState | null
  continues: string | null
}

/**
 * The children whose stored work nothing can need again. Children that are `linked`, as by a dependency or a retry, build on
 * each other's checkpoints, so they are settled all together or not at all.
 */
export function findSettled(
  pieces: readonly Piece[],
  links: readonly (readonly [string, string])[],
): string[] {
  const heirs = new Map(pieces.map((piece) => [piece.continues, piece]))
  function isSettled({ id, state, isClosed, isAncillary, isDismissed, isMerged, landing }: Piece): boolean {
    if (!isFinal(state) || !isClosed || (landing && OPEN_LANDING_STATES.includes(landing))) return false
    const heir = heirs.get(id)
    const isOutdone = heir !== undefined && (state !== 'completed' || heir.state === 'completed')
    return isAncillary || isOutdone || isDismissed || isMerged || isDealtWith(landing)
  }
  const settled = new Set(pieces.filter(isSettled).map(({ id }) => id))
  const neighbours = new Map<string, string[]>(links.flat().map((id) => [id, []]))
  for (const [a, b] of links) {
    neighbours.get(a)?.push(b)
    neighbours.get(b)?.push(a)
  }
  // The list grows as it is walked.
  const needed = [...neighbours.keys()].filter((id) => !settled.has(id))
  for (const id of needed)
    for (const next of neighbours.get(id) ?? []) if (settled.delete(next)) needed.push(next)
  return [...settled]
}

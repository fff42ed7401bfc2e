import { OxfleetError } from '../../shared/errors.ts'

/** Takes an id, or the start of one. */
export function matchId<Item extends { id: string }>(
  items: readonly Item[],
  id: string,
  kind: string,
): Item | undefined {
  const [found, other] = id.length >= 4 ? items.filter((item) => item.id.startsWith(id.toLowerCase())) : []
  if (other)
    throw new OxfleetError('ambiguous_id', `More than one ${kind} has an id that starts with "${id}".`)
  return found
}

export function findById<Item extends { id: string }>(
  items: readonly Item[],
  id: string,
  kind: string,
): Item {
  const found = matchId(items, id, kind)
  if (!found) throw new OxfleetError('not_found', `There is no ${kind} "${id}".`)
  return found
}

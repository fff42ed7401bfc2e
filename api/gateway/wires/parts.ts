import { isJson, type Json, objectsIn } from './json.ts'

/** In every format, these are where a turn has its parts, and where a tool's result has its own. */
const PLACES = ['content', 'output']

export function* listParts(holders: readonly Json[]): Iterable<Json> {
  for (const holder of holders) {
    yield holder
    for (const place of PLACES) if (Array.isArray(holder[place])) yield* listParts(objectsIn(holder[place]))
  }
}

/** Changes a turn and each of its parts. */
export function mapParts(holder: Json, change: (part: Json) => Json): Json {
  let changed = change(holder)
  for (const place of PLACES) {
    const parts = changed[place]
    if (!Array.isArray(parts)) continue
    changed = { ...changed, [place]: parts.map((part) => (isJson(part) ? mapParts(part, change) : part)) }
  }
  return changed
}

export const CACHE_MARK = { type: 'ephemeral' }

export const hasCacheMark = (holders: readonly Json[]): boolean =>
  [...listParts(holders)].some((part) => part.cache_control != null)

/** Asks for all up to the end of this turn to be cached. */
export function markForCache(turn: Json): Json {
  const { content } = turn
  const parts =
    typeof content === 'string' && content ? [{ type: 'text', text: content }] : objectsIn(content)
  const last = parts.at(-1)
  return last ? { ...turn, content: [...parts.slice(0, -1), { ...last, cache_control: CACHE_MARK }] } : turn
}

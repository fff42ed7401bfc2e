import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'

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

/** Gives the turn itself where nothing in it has changed, since its bytes are known. */
export const unlessSame = (turn: Json, changed: Json): Json =>
  isDeepStrictEqual(turn, changed) ? turn : changed

export const turnsFieldOf = (body: Json) => ('messages' in body ? 'messages' : 'input')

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

export type Json = Record<string, unknown>

export const isJson = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** Unlike `z.object`, it does not copy, which counts in a conversation of a thousand turns. */
export const jsonObject = z.custom<Json>(isJson, 'must be a set of keys and values')

export const objectsIn = (list: unknown): Json[] => (Array.isArray(list) ? list.filter(isJson) : [])

export const without = (json: Json, fields: readonly string[] = []): Json =>
  fields.some((field) => field in json)
    ? Object.fromEntries(Object.entries(json).filter(([field]) => !fields.includes(field)))
    : json

/** A provider's mistake in one field must not cost us the others. */
export const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.nullable().catch(null).optional()

export const someText = lenient(z.string())
export const tokenCount = z.int32().min(0)
export const someCount = lenient(tokenCount)
export const modelName = z.string().max(200)
export const outputLimit = z.int().min(1)

export const toEvent = (data: string, name?: string): string =>
  `${name ? `event: ${name}\n` : ''}data: ${data.replaceAll('\n', ' ')}\n\n`

/** Safe to put in an `event:` line. */
export const eventName = z.string().regex(/^[\w.-]+$/)

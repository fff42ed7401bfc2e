import { randomUUID } from 'node:crypto'
import type { Dialect } from '../../../shared/config/presets.ts'
import { parseJson } from '../../../shared/contracts/parse.ts'
import { chooseEffort } from './effort.ts'
import {
  CACHE_MARK,
  hasCacheMark,
  isJson,
  type Json,
  mapParts,
  markForCache,
  objectsIn,
  unlessSame,
  without,
} from './json.ts'
import type { Target } from './wire.ts'

interface Call {
  index: number
  id: unknown
  args: string
}

/**
 * Gives each tool call of one chat stream an index and an id of its own. Gemini has sent parallel calls under one
 * index, and a client then loses all but the first. The function gives an event's new data, if it had to change.
 */
export function numberCalls(): (event: unknown) => string | undefined {
  /** By the choice and the provider's index. */
  const open = new Map<string, Call>()
  const counts = new Map<unknown, number>()
  return (event) => {
    let isChanged = false
    for (const { index: choice, delta } of objectsIn(isJson(event) && event.choices)) {
      for (const piece of objectsIn(isJson(delta) && delta.tool_calls)) {
        const { name, arguments: given } = isJson(piece.function) ? piece.function : {}
        const args = typeof given === 'string' ? given : ''
        const key = `${choice} ${piece.index}`
        let call = open.get(key)
        // Some servers repeat the name, or the id, in every piece of one call.
        const isNext = name && call && (piece.id ? piece.id !== call.id : args && parseJson(call.args))
        if (!call || isNext) {
          call = { index: counts.get(choice) ?? 0, id: piece.id, args: '' }
          open.set(key, call)
          counts.set(choice, call.index + 1)
          isChanged ||= !piece.id
          piece.id ||= `call_${randomUUID().replaceAll('-', '')}`
        }
        call.args += args
        isChanged ||= piece.index !== call.index
        piece.index = call.index
      }
    }
    return isChanged ? JSON.stringify(event) : undefined
  }
}

/** What Gemini takes in place of its signature, on a step that another model made. */
const NO_SIGNATURE = 'skip_thought_signature_validator'

/** A chat request as one provider takes it. */
export function inDialect(target: Target, asked: Json, turns: readonly Json[]): Json {
  const { dialect, session, isOurs } = target
  const fields = withEffort(target, without(asked, dialect?.refuses))
  if (!dialect) return { ...fields, messages: turns }

  // OpenCode puts its marks on messages, where OpenRouter's schema has none.
  const refused = [
    ...(dialect.refusesInTurns ?? []),
    ...(isOurs && dialect.cacheMark ? ['cache_control'] : []),
  ]
  const messages = turns.map((turn) =>
    unlessSame(turn, withSignature(dialect, cleanTurn(target, turn, refused))),
  )
  const mark = session && !fields.cache_control && !hasCacheMark(messages) ? dialect.cacheMark : undefined
  const isMarked = (at: number) => at === 0 || at === messages.length - 1
  return {
    ...dialect.adds,
    ...(mark === 'request' && { cache_control: CACHE_MARK }),
    ...fields,
    ...(dialect.takesCacheKey &&
      session &&
      (isOurs || !fields.prompt_cache_key) && { prompt_cache_key: session }),
    messages:
      mark === 'parts' ? messages.map((turn, at) => (isMarked(at) ? markForCache(turn) : turn)) : messages,
  }
}

function withEffort(target: Target, fields: Json): Json {
  const { dialect, isOurs, effort } = target
  // OpenRouter's `reasoning` says the same in another way.
  if (fields.reasoning && !(isOurs && effort)) return fields
  const own = fields.reasoning_effort
  const mustNotThink = dialect?.refusesEffortWithTools && objectsIn(fields.tools).length > 0
  const chosen = mustNotThink && (isOurs || own == null) ? 'none' : chooseEffort(target, own)
  return { ...fields, reasoning: undefined, reasoning_effort: chosen }
}

function cleanTurn({ dialect, takesSeal }: Target, given: Json, refused: readonly string[]): Json {
  const { reasoning, reasoning_content, ...rest } = given
  const field = dialect?.reasoningField
  const thought = reasoning_content ?? reasoning
  const turn = mapParts(field && thought != null ? { ...rest, [field]: thought } : given, (part) =>
    without(part, refused),
  )
  const isTaken = (seal: unknown) => typeof seal !== 'string' || takesSeal(seal)
  const cleanCall = (call: Json) => (isTaken(signatureOf(call)) ? call : without(call, ['extra_content']))
  return {
    ...turn,
    ...(Array.isArray(turn.tool_calls) && {
      tool_calls: objectsIn(turn.tool_calls).map((call) => cleanCall(without(call, refused))),
    }),
    ...(Array.isArray(turn.reasoning_details) && {
      reasoning_details: objectsIn(turn.reasoning_details).filter(({ signature, data }) =>
        isTaken(signature ?? data),
      ),
    }),
  }
}

const signatureOf = ({ extra_content: extra }: Json): unknown =>
  isJson(extra) && isJson(extra.google) ? extra.google.thought_signature : undefined

function withSignature({ signatureField }: Dialect, turn: Json): Json {
  const [first, ...others] = objectsIn(turn.tool_calls)
  if (!first || !signatureField) return turn
  if (signatureField === 'extra_content') {
    const signed = { ...first, extra_content: { google: { thought_signature: NO_SIGNATURE } } }
    return signatureOf(first) ? turn : { ...turn, tool_calls: [signed, ...others] }
  }
  const format = 'google-gemini-v1'
  const own = objectsIn(turn.reasoning_details).filter((detail) => (detail.format ?? format) === format)
  const filler = { type: 'reasoning.encrypted', id: first.id, format, data: NO_SIGNATURE }
  return {
    ...turn,
    reasoning_details: own.some(({ data, signature }) => data ?? signature) ? own : [...own, filler],
  }
}

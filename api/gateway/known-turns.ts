// Each request of a conversation repeats all its turns. Decoding and encoding those again would be most of the gateway's work.
import { randomUUID } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import { toJson } from '../http/route.ts'
import { isJson, type Json, turnsFieldOf } from './wires/json.ts'

const KEPT = { maxSize: 192 * 2 ** 20, ttl: 120_000, ttlAutopurge: true }
const LEAST_BYTES = 50_000
/** With more, they are too small to be worth keeping one by one. */
const MOST_TURNS = 20_000

/** Stands for a run of turns. No caller can know it. */
const GAP = randomUUID()
const QUOTED_GAP = JSON.stringify(GAP)
const COMMA = Buffer.from(',')

const encoded = new WeakMap<Json, Buffer>()

/** A turn is never changed in place, so its bytes can be kept with it. */
export function encodeTurn(turn: Json): Buffer {
  const bytes = encoded.get(turn) ?? Buffer.from(JSON.stringify(turn))
  encoded.set(turn, bytes)
  return bytes
}

const weights = new WeakMap<Json, number>()

/** At most the memory that it takes, parsed and encoded. A small value takes many times its bytes. */
function weigh(turn: Json): number {
  const weight = weights.get(turn) ?? 3 * encodeTurn(turn).length + 100 * (3 + countValues(turn))
  weights.set(turn, weight)
  return weight
}

const countValues = (value: unknown): number =>
  typeof value === 'object' && value !== null
    ? Object.values(value).reduce((sum: number, inner) => sum + countValues(inner), 1)
    : 1

function turnsOf(json: unknown): { field: string; turns: Json[] } | undefined {
  if (!isJson(json)) return undefined
  const field = turnsFieldOf(json)
  const turns = json[field]
  return Array.isArray(turns) && turns.length <= MOST_TURNS && turns.every(isJson)
    ? { field, turns }
    : undefined
}

/** The bytes of `JSON.stringify(json)`. */
export function encodeRequest(json: Json): Buffer {
  const { field, turns } = turnsOf(json) ?? {}
  if (!field || !turns) return Buffer.from(JSON.stringify(json))
  const [before = '', after = ''] = JSON.stringify({ ...json, [field]: [GAP] }).split(QUOTED_GAP)
  const between = turns.flatMap((turn) => [COMMA, encodeTurn(turn)]).slice(1)
  return Buffer.concat([Buffer.from(before), ...between, Buffer.from(after)])
}

/** Reads requests. The turns with which a conversation's last one began are not read again, if their bytes are the same. */
export class KnownTurns {
  readonly #last = new LRUCache<string, { field: string; turns: Json[] }>(KEPT)

  /** Gives what `toJson` would. `conversation` is only a guess at which request came before. */
  read(conversation: string, body: Buffer): unknown {
    if (body.length < LEAST_BYTES) return toJson(body)
    const last = this.#last.get(conversation)
    const json = (last && readAround(last.field, last.turns, body)) ?? toJson(body)
    const read = turnsOf(json)
    const size = read?.turns.reduce((sum, turn) => sum + weigh(turn), 1)
    this.#last.set(conversation, read, { size })
    return json
  }
}

function readAround(field: string, turns: readonly Json[], body: Buffer): Json | undefined {
  const opening = `"${field}":[`
  const start = body.indexOf(opening) + opening.length
  if (start < opening.length) return undefined
  const isAt = (at: number, bytes: Buffer) => bytes.equals(body.subarray(at, at + bytes.length))
  let [count, end] = [0, start]
  for (const bytes of turns.map(encodeTurn)) {
    const from = count === 0 ? end : end + 1
    if ((count > 0 && !isAt(end, COMMA)) || !isAt(from, bytes)) break
    ;[count, end] = [count + 1, from + bytes.length]
  }
  if (count === 0) return undefined
  try {
    const json = toJson(Buffer.concat([body.subarray(0, start), Buffer.from(QUOTED_GAP), body.subarray(end)]))
    const rest = isJson(json) && json[field]
    // The same bytes may have been found somewhere else, as in a tool's schema.
    if (!isJson(json) || !Array.isArray(rest) || rest[0] !== GAP) return undefined
    json[field] = [...turns.slice(0, count), ...rest.slice(1)]
    return json
  } catch {
    // What is wrong is said of the whole body.
    return undefined
  }
}

import { hash } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import { encodeTurn } from './known-turns.ts'
import type { Json } from './wires/json.ts'
import { objectsIn, turnsFieldOf, without } from './wires/json.ts'
import type { Usage } from './wires/wire.ts'

/** These change from one request of a conversation to the next, and add at most a few words to its prompt. */
const UNSTEADY = [
  'max_tokens',
  'max_completion_tokens',
  'max_output_tokens',
  'thinking',
  'metadata',
  'client_metadata',
]
const FEW_WORDS = 100
const MARK = /,?"cache_control":\{"type":"ephemeral"(,"ttl":"\w+")?\}/g

/** A request's prompt, by the digests of its turns and of all else. */
export interface Outline {
  head: string
  turns: { json: Json; digest: string; bytes: number }[]
}

const digest = (text: string) => hash('sha256', text.replace(MARK, ''), 'base64')

const digests = new WeakMap<Json, string>()

function outlineTurn(json: Json): Outline['turns'][number] {
  const bytes = encodeTurn(json)
  const known = digests.get(json) ?? digest(String(bytes))
  digests.set(json, known)
  return { json, digest: known, bytes: bytes.length }
}

export function outline(routeKey: string, body: Json): Outline {
  const field = turnsFieldOf(body)
  return {
    head: digest(
      routeKey + JSON.stringify(without(body, Array.isArray(body[field]) ? [field, ...UNSTEADY] : [])),
    ),
    turns: objectsIn(body[field]).map(outlineTurn),
  }
}

/** What providers have counted of one conversation. A harness's side requests have heads of their own. */
export class Counts {
  readonly #byHead = new LRUCache<string, { digests: string[]; tokens: number }>({ max: 4 })

  /** The reply counts too, since its reasoning may come back as a mere reference. */
  note({ head, turns }: Outline, { inputTokens, outputTokens }: Usage): void {
    const digests = turns.map(({ digest }) => digest)
    this.#byHead.set(head, { digests, tokens: inputTokens + outputTokens + FEW_WORDS })
  }

  /** The most tokens that the start of this prompt can be, and the turns that follow that start. */
  find({ head, turns }: Outline): { tokens: number; rest: Outline['turns'] } | undefined {
    const known = this.#byHead.get(head)
    if (!known) return undefined
    const firstNew = turns.findIndex(({ digest }, n) => digest !== known.digests[n])
    return { tokens: known.tokens, rest: firstNew < 0 ? [] : turns.slice(firstNew) }
  }
}

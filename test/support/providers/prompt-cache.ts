import { createHash } from 'node:crypto'
import { CHARS_PER_TOKEN, ofType, partsOf, tokensOf } from './prompt.ts'

export const MINUTE = 60_000
export const HOUR = 60 * MINUTE
const STEP_TOKENS = 128
const LOOK_BACK_BLOCKS = 20

const digest = (text) => createHash('sha1').update(text).digest('hex')

/** The prefixes that one model has seen. Each lives for its own time after its last use. */
export function createPromptCache(now) {
  const entries = new Map()
  return {
    has: ({ key }) => entries.get(key)?.expiresAt > now(),
    keep({ key }, lifetimeMs = entries.get(key).lifetimeMs) {
      entries.set(key, { lifetimeMs, expiresAt: now() + lifetimeMs })
    },
  }
}

/** The prefix that ends with each piece, under a key that depends on all that is in it. */
function listPrefixes(pieces) {
  let [key, tokens] = ['', 0]
  return pieces.map((piece) => {
    key = digest(key + piece.text)
    tokens += tokensOf(piece)
    return { key, tokens, mark: piece.mark }
  })
}

/** The prompt in pieces of 128 tokens, without what is left over. */
function cutIntoSteps(prompt) {
  const spell = (part) =>
    (part.type === 'picture' ? digest(part.text) : part.text).padEnd(tokensOf(part) * CHARS_PER_TOKEN)
  const [text, size] = [partsOf(prompt).map(spell).join(''), STEP_TOKENS * CHARS_PER_TOKEN]
  return Array.from({ length: Math.floor(text.length / size) }, (_, n) => ({
    text: text.slice(n * size, (n + 1) * size),
  }))
}

/** A cache that needs no asking: it finds the longest prefix that it has seen, in steps of 128 tokens. */
export const automaticCache =
  ({ minimum, lifetimeMs, billsWrites = false }) =>
  (cache, prompt) => {
    const prefixes = listPrefixes(cutIntoSteps(prompt)).filter(({ tokens }) => tokens >= minimum)
    const cached = prefixes.findLast(cache.has)?.tokens ?? 0
    for (const prefix of prefixes) cache.keep(prefix, lifetimeMs)
    return { cached, written: billsWrites ? (prefixes.at(-1)?.tokens ?? 0) - cached : 0 }
  }

/** The prompt's parts, with a mark on the request itself moved to the last part that can take one. */
export function markedParts(prompt, requestMark) {
  const parts = partsOf(prompt)
  const thoughts = ofType('reasoning', parts)
  const last = parts.findLast((part) => !thoughts.includes(part))
  return parts.map((part) => (part === last ? { ...part, mark: part.mark ?? requestMark } : part))
}

/**
 * A cache that writes only at marks, and looks for an earlier write in the 20 blocks up to each mark.
 * platform.claude.com/docs/en/build-with-claude/prompt-caching
 */
export const markedCache =
  ({ minimum, takesRequestMark = true, takesHour = true }) =>
  (cache, prompt, body) => {
    const parts = markedParts(prompt, takesRequestMark ? body.cache_control : undefined)
    const prefixes = listPrefixes(parts).filter(({ tokens }) => tokens >= minimum)
    const isNearMark = (at) => prefixes.slice(at, at + LOOK_BACK_BLOCKS).some(({ mark }) => mark)
    const hit = prefixes.findLast((prefix, at) => cache.has(prefix) && isNearMark(at))
    const cached = hit?.tokens ?? 0
    if (hit) cache.keep(hit)

    const isForHour = ({ mark }) => takesHour && mark.ttl === '1h'
    const marks = prefixes.filter(({ mark }) => mark)
    for (const prefix of marks) {
      if (cache.has(prefix)) cache.keep(prefix)
      else cache.keep(prefix, isForHour(prefix) ? HOUR : 5 * MINUTE)
    }
    const writtenUpTo = (prefix) => Math.max(0, (prefix?.tokens ?? 0) - cached)
    return {
      cached,
      written: writtenUpTo(marks.at(-1)),
      writtenForHour: writtenUpTo(marks.findLast(isForHour)),
    }
  }

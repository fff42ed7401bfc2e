export type Verb = 'say' | 'stop' | 'retry' | 'land'

const ADDRESS = /^\s*\/oxfleet(?![\w./-])[\s:,]*/i
/** Only as a line of its own, since "stop using var" asks for a change. */
const ORDER = /^(?:please )?(stop|land)(?:,? (?:it|this|now|please))*[ .!]*(?:\r?\n|$)/i
const RETRY = /^(?:please )?retry(?:,? (?:it|this|now|please))*(?:[ .!]*(?:\r?\n|$)|[:,] *)/i

/** What a comment tells Oxfleet, if it begins with `/oxfleet`. */
export function readCommand(body: string): { verb: Verb; text: string } | undefined {
  if (!ADDRESS.test(body)) return undefined
  const text = body.replace(ADDRESS, '').trim()
  const [, order] = ORDER.exec(text) ?? []
  if (order?.toLowerCase() === 'stop') return { verb: 'stop', text: '' }
  if (order) return { verb: 'land', text: text.replace(ORDER, '').trim() }
  return RETRY.test(text) ? { verb: 'retry', text: text.replace(RETRY, '').trim() } : { verb: 'say', text }
}

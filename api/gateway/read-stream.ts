import { createParser } from 'eventsource-parser'
import { errorMessageOf, parseJson, type ReplyPart, replyPart } from './wire.ts'

export type OnChunk = (data: string, part: ReplyPart) => void

const MAX_REPLY_CHARACTERS = 64 * 1024 * 1024

/**
 * Passes a provider's text on as it comes, and returns the chunks that must wait until the reply is known to be
 * whole: a harness runs a tool call on sight, and would run it again when it retries a stream that broke.
 * Throws when the stream carries an error or ends without a finish reason.
 */
export async function readStream(
  body: AsyncIterable<Uint8Array>,
  see: (part: ReplyPart) => void,
  forward: OnChunk,
): Promise<Parameters<OnChunk>[]> {
  const withheld: Parameters<OnChunk>[] = []
  let finished = false
  let characters = 0
  const parser = createParser({
    onEvent({ data }) {
      const part = replyPart.safeParse(parseJson(data)).data
      if (!part) return
      see(part)
      const choices = part.choices ?? []
      if (part.error || choices.some((choice) => choice.finish_reason === 'error')) {
        throw new Error(errorMessageOf(data))
      }
      finished ||= choices.some((choice) => choice.finish_reason)
      const callsTool = choices.some((choice) => choice.delta?.tool_calls?.length)
      if (finished || callsTool || withheld.length > 0) withheld.push([data, part])
      else forward(data, part)
    },
  })
  const decoder = new TextDecoder()
  for await (const bytes of body) {
    characters += bytes.length
    if (characters > MAX_REPLY_CHARACTERS) throw new Error('the reply is too long')
    parser.feed(decoder.decode(bytes, { stream: true }))
  }
  // The last event of a stream sometimes lacks its blank line.
  parser.feed('\n\n')
  if (!finished) throw new Error('the reply ended before it was complete')
  return withheld
}

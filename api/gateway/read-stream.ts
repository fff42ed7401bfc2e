import type { Readable } from 'node:stream'
import { StringDecoder } from 'node:string_decoder'
import { createParser } from 'eventsource-parser'
import { parseJson } from '../../shared/parse.ts'
import { carriesError, type ReplyPart, replyPart } from './wire.ts'

export type Chunk = [data: string, part: ReplyPart]

const MAX_REPLY_BYTES = 64 * 1024 * 1024
/** Zen sends its bill after `[DONE]`. Whatever else then happens to the connection does not matter. */
const AFTER_DONE_MS = 1000

/** An error that a provider sent in place of a reply, or in the middle of one. Its message is the provider's JSON. */
export class ErrorInReply extends Error {}

const saysSomething = ({ choices }: ReplyPart) =>
  choices?.some(({ delta }) => delta?.content || delta?.reasoning || delta?.reasoning_content)

/**
 * Passes a provider's text to `forward` as it comes, and returns the chunks that must wait until the reply is known
 * to be whole: a harness runs a tool call on sight, and would run it again when it retries a stream that broke.
 * Nothing is passed on before the first words, so until then another lane can still take the request.
 * Throws when the stream carries an error or ends without a finish reason.
 */
export async function readStream(
  body: Readable,
  see: (part: ReplyPart) => void,
  forward: ((chunk: Chunk) => void) | undefined,
): Promise<Chunk[]> {
  const withheld: Chunk[] = []
  let [isFinished, callsTool, bytes] = [false, false, 0]
  let afterDone: NodeJS.Timeout | undefined
  const parser = createParser({
    onEvent({ data }) {
      if (data === '[DONE]') afterDone ??= setTimeout(() => body.destroy(), AFTER_DONE_MS)
      const part = data === '[DONE]' ? undefined : replyPart.safeParse(parseJson(data)).data
      if (!part) return
      see(part)
      if (carriesError(part)) throw new ErrorInReply(data)
      isFinished ||= part.choices?.some((choice) => choice.finish_reason) ?? false
      callsTool ||= part.choices?.some((choice) => choice.delta?.tool_calls?.length) ?? false
      withheld.push([data, part])
      if (forward && !isFinished && !callsTool && saysSomething(part)) withheld.splice(0).forEach(forward)
    },
  })
  const decoder = new StringDecoder()
  try {
    for await (const piece of body) {
      bytes += piece.length
      if (bytes > MAX_REPLY_BYTES) throw new Error('the reply is too long')
      parser.feed(decoder.write(piece))
    }
    // The last event of a stream sometimes lacks its blank line.
    parser.feed('\n\n')
  } catch (error) {
    if (!afterDone) throw error
  } finally {
    clearTimeout(afterDone)
  }
  if (!isFinished) throw new Error('the reply ended before it was complete')
  return withheld
}

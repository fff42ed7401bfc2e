import type { Readable } from 'node:stream'
import { StringDecoder } from 'node:string_decoder'
import { createParser } from 'eventsource-parser'
import type { Chunk } from './wires/wire.ts'

const MAX_REPLY_BYTES = 64 * 1024 * 1024
/** A bill may follow the last event, or an error. Whatever else then happens to the connection does not matter. */
const AFTER_LAST_MS = 1000

/** An error that a provider sent in place of a reply, or in the middle of one. Its message is the provider's JSON. */
export class ErrorInReply extends Error {}

/** The provider itself has closed a stream that was not complete. */
export class EndedEarly extends Error {}

/**
 * Passes a provider's text to `forward` as it comes, and returns the chunks that must wait until the reply is known
 * to be whole: a harness runs a tool call on sight, and would run it again when it retries a stream that broke.
 * Nothing is passed on before the first words, so until then another lane can still take the request.
 * Throws when the stream carries an error or ends without saying why it stopped.
 */
export async function readStream(
  body: Readable,
  read: (data: string) => Chunk | undefined,
  forward: ((chunks: Chunk[]) => void) | undefined,
): Promise<Chunk[]> {
  const withheld: Chunk[] = []
  let [isFinished, callsTool, bytes, ready] = [false, false, 0, 0]
  let failure: ErrorInReply | undefined
  let afterLast: NodeJS.Timeout | undefined
  const parser = createParser({
    onEvent({ data }) {
      const chunk = read(data)
      if (!chunk) return
      if (chunk.isError) failure ??= new ErrorInReply(data)
      if (chunk.isLast || failure) afterLast ??= setTimeout(() => body.destroy(), AFTER_LAST_MS)
      isFinished ||= chunk.stop !== undefined
      callsTool ||= Boolean(chunk.call)
      if (failure || !chunk.event) return
      withheld.push(chunk)
      if (!isFinished && !callsTool && (chunk.text || chunk.thought)) ready = withheld.length
    },
  })
  const decoder = new StringDecoder()
  try {
    for await (const piece of body) {
      bytes += piece.length
      if (bytes > MAX_REPLY_BYTES) throw new Error('the reply is too long')
      parser.feed(decoder.write(piece))
      // What arrives together leaves together, and the last words leave with the end. A write is the dearest part.
      if (ready > 0 && (!isFinished || failure)) forward?.(withheld.splice(0, ready))
      ready = 0
    }
    // The last event of a stream sometimes lacks its blank line.
    parser.feed('\n\n')
  } catch (error) {
    if (!afterLast) throw error
  } finally {
    clearTimeout(afterLast)
  }
  if (failure) throw failure
  if (!isFinished) throw new EndedEarly('the reply ended before it was complete')
  return withheld
}

import { createParser, type EventSourceMessage } from 'eventsource-parser'
import { STREAM_SILENCE_MS } from '../contracts/events.ts'

/** The events of one connection, in the batches in which they arrive. It throws when that breaks or falls silent. */
export async function* readEventStream(response: Response): AsyncIterable<EventSourceMessage[]> {
  if (!response.body) return
  const silent = new AbortController()
  const reader = response.body.pipeThrough(new TextDecoderStream(), { signal: silent.signal }).getReader()
  const batch: EventSourceMessage[] = []
  const parser = createParser({ onEvent: (event) => batch.push(event) })
  try {
    for (;;) {
      const timer = setTimeout(() => silent.abort(), STREAM_SILENCE_MS)
      const piece = await reader.read().finally(() => clearTimeout(timer))
      if (piece.done) return
      parser.feed(piece.value)
      if (batch.length > 0) yield batch.splice(0)
    }
  } finally {
    // A caller that leaves early hangs up.
    reader.cancel().catch(() => {})
  }
}

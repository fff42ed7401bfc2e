import { createParser } from 'eventsource-parser'
import type { StreamEvent } from '../../shared/contracts/events.ts'
import { isAway, request } from './request.ts'

/** The server writes at least every five seconds, so a stream that is silent for this long is dead. */
const SILENCE_MS = 15_000
const RECONNECT_MS = 500

export interface Follower {
  onEvents(events: StreamEvent[]): void
  onConnection(isLost: boolean): void
}

/** Reads a stream from after an event until it ends for good or `signal` aborts, going on whenever it is cut. */
export async function follow(
  path: string,
  after: number,
  follower: Follower,
  signal: AbortSignal,
): Promise<void> {
  let lastId = after
  while (!signal.aborted) {
    const silent = new AbortController()
    let timer = setTimeout(() => silent.abort(), SILENCE_MS)
    let events: StreamEvent[] = []
    const parser = createParser({ onEvent: ({ data }) => events.push(JSON.parse(data)) })
    try {
      const headers = { 'last-event-id': String(lastId) }
      const { status, body } = await request(path, {
        headers,
        signal: AbortSignal.any([signal, silent.signal]),
      })
      follower.onConnection(false)
      if (status === 204 || !body) return
      const reader = body.pipeThrough(new TextDecoderStream()).getReader()
      for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
        clearTimeout(timer)
        timer = setTimeout(() => silent.abort(), SILENCE_MS)
        parser.feed(piece.value)
        lastId = events.at(-1)?.id ?? lastId
        if (events.length > 0) follower.onEvents(events)
        events = []
      }
    } catch (error) {
      if (signal.aborted) return
      follower.onConnection(true)
      await new Promise((resolve) => setTimeout(resolve, isAway(error) ? RECONNECT_MS : 4 * RECONNECT_MS))
    } finally {
      clearTimeout(timer)
    }
  }
}

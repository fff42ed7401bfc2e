import { createParser } from 'eventsource-parser'
import type { StreamEvent } from '../../shared/contracts/events.ts'
import { STREAM_SILENCE_MS } from '../../shared/contracts/events.ts'
import { isAway } from '../../shared/errors.ts'
import { pause } from '../../shared/timing.ts'
import { request } from './request.ts'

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
    let timer = setTimeout(() => silent.abort(), STREAM_SILENCE_MS)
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
        timer = setTimeout(() => silent.abort(), STREAM_SILENCE_MS)
        parser.feed(piece.value)
        lastId = events.at(-1)?.id ?? lastId
        if (events.length > 0) follower.onEvents(events)
        events = []
      }
    } catch (error) {
      if (signal.aborted) return
      follower.onConnection(true)
      await pause(isAway(error) ? RECONNECT_MS : 4 * RECONNECT_MS, signal)
    } finally {
      clearTimeout(timer)
    }
  }
}

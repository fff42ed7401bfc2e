import type { StreamEvent } from '../../shared/contracts/events.ts'
import { STREAM_SILENCE_MS } from '../../shared/contracts/events.ts'
import { isAway } from '../../shared/errors/errors.ts'
import { readEventStream } from '../../shared/http/read-event-stream.ts'
import { pause } from '../../shared/runtime/timing.ts'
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
    const unanswered = new AbortController()
    const timer = setTimeout(() => unanswered.abort(), STREAM_SILENCE_MS)
    try {
      const response = await request(path, {
        headers: { 'last-event-id': String(lastId) },
        signal: AbortSignal.any([signal, unanswered.signal]),
      }).finally(() => clearTimeout(timer))
      follower.onConnection(false)
      if (response.status === 204) return
      for await (const batch of readEventStream(response)) {
        const events = batch.map(({ data }): StreamEvent => JSON.parse(data))
        lastId = events.at(-1)?.id ?? lastId
        follower.onEvents(events)
      }
    } catch (error) {
      if (signal.aborted) return
      follower.onConnection(true)
      await pause(isAway(error) ? RECONNECT_MS : 4 * RECONNECT_MS, signal)
    }
  }
}

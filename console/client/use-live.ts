import { useQuery } from '@tanstack/react-query'
import { createContext, use, useEffect, useSyncExternalStore } from 'react'
import type { StreamEvent } from '../../shared/contracts/events.ts'
import { STREAM_SILENCE_MS } from '../../shared/contracts/events.ts'
import { isAway } from '../../shared/errors/errors.ts'
import { readEventStream } from '../../shared/http/read-event-stream.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { queries, request } from './request.ts'

const RECONNECT_MS = 500

interface Follower {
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

/** Tells the shell whether the page's stream is cut off. */
export const OnConnection = createContext<(isLost: boolean) => void>(() => {})

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener('visibilitychange', listener)
  return () => document.removeEventListener('visibilitychange', listener)
}

/**
 * A snapshot that the stream at `path` keeps up to date. Each page has one, so each tab has one stream. A hidden tab
 * lets its stream go, since a browser allows only six connections to a server.
 */
export function useLive<Live extends { lastEventId: number }>(
  path: string,
  load: (signal: AbortSignal) => Promise<Live>,
  apply: (live: Live, events: StreamEvent[]) => Live,
) {
  const onConnection = use(OnConnection)
  const isVisible = useSyncExternalStore(onVisibilityChange, () => !document.hidden)
  const query = useQuery({
    queryKey: ['live', path],
    queryFn: ({ signal }) => load(signal),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
    structuralSharing: false,
  })
  const { isSuccess } = query

  useEffect(() => {
    const key = ['live', path]
    const start = queries.getQueryData<Live>(key)
    if (!isSuccess || !isVisible || !start) return
    const left = new AbortController()
    const onEvents = (events: StreamEvent[]) =>
      queries.setQueryData<Live>(
        key,
        (live) => live && { ...apply(live, events), lastEventId: events.at(-1)?.id ?? 0 },
      )
    void follow(path, start.lastEventId, { onEvents, onConnection }, left.signal)
    return () => {
      left.abort()
      onConnection(false)
    }
  }, [path, apply, isSuccess, isVisible, onConnection])
  return query
}

import { useQuery } from '@tanstack/react-query'
import { createContext, use, useEffect, useSyncExternalStore } from 'react'
import type { StreamEvent } from '../../shared/contracts/events.ts'
import { follow } from './follow.ts'
import { queries } from './queries.ts'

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

import { QueryClient, useQuery } from '@tanstack/react-query'
import type { SettingsView } from '../../shared/contracts/fleet.ts'
import { isAway } from '../../shared/errors/errors.ts'
import { get } from './request.ts'

export const queries = new QueryClient({
  defaultOptions: {
    // A server on this machine is there even when the browser thinks that it is offline.
    queries: { networkMode: 'always', retry: (_, error) => isAway(error), retryDelay: 1000 },
    mutations: { networkMode: 'always' },
  },
})

/** What a route gives, read again every `everyMs` while the tab is in view. */
export const useGet = <Reply>(path: string, everyMs: number | false = false) =>
  useQuery({ queryKey: [path], queryFn: ({ signal }) => get<Reply>(path, signal), refetchInterval: everyMs })

export const useSettings = () => useGet<SettingsView>('/fleet/settings')

/** Reads again, now, whatever is on show from routes that begin so. */
export const refresh = (prefix: string) =>
  queries.invalidateQueries({ predicate: ({ queryKey: [path] }) => String(path).startsWith(prefix) })

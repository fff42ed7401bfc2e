import { keepPreviousData, QueryClient, useQuery } from '@tanstack/react-query'
import type { SettingsView } from '../../shared/contracts/fleet.ts'
import type { Page } from '../../shared/contracts/http.ts'
import type { LaneView } from '../../shared/contracts/lanes.ts'
import type { ErrorCode } from '../../shared/errors/codes.ts'
import { isAway, OxfleetError } from '../../shared/errors/errors.ts'
import { readStored } from './storage.ts'

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const away = new OxfleetError('unavailable', 'The server cannot be reached.')
  const headers = { authorization: `Bearer ${readStored('key')}`, ...init.headers }
  const response = await fetch(path, { ...init, headers }).catch(() => Promise.reject(away))
  if (response.ok) return response
  const problem: { code: ErrorCode; detail?: string } | undefined = await response
    .json()
    .catch(() => undefined)
  const { status } = response
  if (problem?.detail) throw new OxfleetError(problem.code, problem.detail, { status })
  throw status >= 500
    ? away
    : new OxfleetError('not_oxfleet', `Something in front of the server answered ${status}.`, { status })
}

/** The console is built and served with its API, so it takes the contracts' types on trust. */
export const get = async <Reply>(path: string, signal?: AbortSignal): Promise<Reply> =>
  (await request(path, { signal })).json()

export async function send<Reply>(
  method: 'POST' | 'PATCH',
  path: string,
  body: object = {},
  key?: string,
): Promise<Reply> {
  const headers = { 'content-type': 'application/json', ...(key && { 'idempotency-key': key }) }
  return (await request(path, { method, headers, body: JSON.stringify(body) })).json()
}

/** A UUID. `crypto.randomUUID` is missing on a page that is served over plain HTTP from another machine. */
export const newId = (): string =>
  'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replace(/x/g, () =>
    ((crypto.getRandomValues(new Uint8Array(1))[0] ?? 0) % 16).toString(16),
  )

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

/** The first page of a list route, which is empty until it has come. */
export const useItems = <Item>(path: string, everyMs?: number) =>
  useGet<Page<Item>>(path, everyMs).data?.items ?? []

export const useSettings = () => useGet<SettingsView>('/fleet/settings')

/** Reads again, now, whatever is on show from routes that begin so. */
export const refresh = (prefix: string) =>
  queries.invalidateQueries({ predicate: ({ queryKey: [path] }) => String(path).startsWith(prefix) })

/** The lanes as they stand, with their usage over the last minutes. Summing all of it each time would be slow. */
export const useLanes = (minutes: number) =>
  useQuery({
    queryKey: ['lanes', minutes],
    queryFn({ signal }) {
      const since = new Date(Date.now() - minutes * 60_000).toISOString()
      return get<Page<LaneView>>(`/fleet/lanes?limit=1000&since=${since}`, signal)
    },
    refetchInterval: minutes > 60 ? 10_000 : 2000,
    placeholderData: keepPreviousData,
  })

import type { ErrorCode } from '../../shared/errors/codes.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const away = new OxfleetError('unavailable', 'The server cannot be reached.')
  const response = await fetch(path, init).catch(() => Promise.reject(away))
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

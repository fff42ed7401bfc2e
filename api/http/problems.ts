import { STATUS_CODES } from 'node:http'
import type { ErrorHandler } from 'hono'
import { isOutage } from '../../db/store/store.ts'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import type { Log } from '../../shared/runtime/log.ts'
import type { ApiEnv } from './context.ts'

export const unavailable = (message: string) => new OxfleetError('unavailable', message)

export function toOxfleetError(error: unknown, log: Log): OxfleetError {
  if (error instanceof OxfleetError) return error
  if (isOutage(error)) return unavailable('The database is unavailable. Try again shortly.')
  // A failed query's own message holds its values, which may be prompts or secrets.
  const stack =
    error instanceof Error ? error.stack?.split('\n').filter((line) => /^\s+at /.test(line)) : undefined
  log.error({ cause: messageOf(error), stack }, 'a request failed')
  return new OxfleetError('internal_error', "Something went wrong; the server's log has the cause.")
}

export const openAiError = ({ message, code, status }: OxfleetError) => ({
  error: { message, type: status < 500 ? 'invalid_request_error' : 'server_error', param: null, code },
})

/** RFC 9457 problem documents, or under /v1 the shape of the route's format. Headers that the route has set are kept. */
export const answerWithProblem =
  (log: Log): ErrorHandler<ApiEnv> =>
  (thrown, c) => {
    const error = toOxfleetError(thrown, log)
    const { status, code, message: detail, fields } = error
    const isOpenAi = c.req.path.startsWith('/v1/')
    const errors = fields.length > 0 ? fields.slice(0, 100) : undefined
    const body = isOpenAi
      ? (c.get('errorBody') ?? openAiError)(error)
      : { type: 'about:blank', title: STATUS_CODES[status], status, code, detail, errors }
    c.header('content-type', isOpenAi ? 'application/json' : 'application/problem+json')
    if (code === 'unavailable') c.header('retry-after', '1')
    if (code === 'unauthorized') c.header('www-authenticate', 'Bearer')
    return new Response(JSON.stringify(body), { status, headers: c.res.headers })
  }

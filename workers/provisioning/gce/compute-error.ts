import { z } from 'zod'
import { parseJson } from '../../../shared/contracts/parse.ts'
import { messageOf, OxfleetError } from '../../../shared/errors/errors.ts'
import { clip, oneLine } from '../../../shared/text/text.ts'

/**
 * - `cloud_unavailable`: nothing is known, and the call is worth repeating as it was.
 * - `cloud_refused`: the request or the credentials need a person.
 */
export type ComputeFault =
  | 'cloud_unavailable'
  | 'cloud_refused'
  | 'cloud_not_found'
  | 'cloud_name_taken'
  | 'cloud_quota'
  | 'cloud_stock_out'

export class ComputeError extends OxfleetError {
  declare readonly code: ComputeFault

  constructor(code: ComputeFault, message: string) {
    super(code, clip(oneLine(message), 500), { status: 502 })
  }
}

const httpFailure = z.object({ code: z.int(), message: z.string() })
const body = z.object({
  error: z.object({ message: z.string(), errors: z.array(z.object({ reason: z.string() })).default([]) }),
})

/** The client gives the HTTP status as `code`, and the raw body as `message`. */
export function toComputeError(thrown: unknown): ComputeError {
  if (thrown instanceof ComputeError) return thrown
  const { data: failure } = httpFailure.safeParse(thrown)
  if (!failure || failure.code < 400)
    return new ComputeError('cloud_unavailable', `Google did not answer: ${messageOf(thrown)}`)
  const { code: status } = failure
  const { message = failure.message, errors = [] } =
    body.safeParse(parseJson(failure.message)).data?.error ?? {}
  const reasons = errors.map(({ reason }) => reason).join()
  const error = (code: ComputeFault) => new ComputeError(code, `Google answered ${status}: ${message}`)
  const isPassing = status >= 500 || status === 408 || status === 429
  if (isPassing || /rateLimitExceeded|resourceNotReady/i.test(reasons)) return error('cloud_unavailable')
  if (/quotaExceeded/.test(reasons)) return error('cloud_quota')
  return error(status === 404 ? 'cloud_not_found' : status === 409 ? 'cloud_name_taken' : 'cloud_refused')
}

export const operation = z.object({
  name: z.string(),
  status: z.string().nullish(),
  error: z
    .object({ errors: z.array(z.object({ code: z.string().nullish(), message: z.string().nullish() })) })
    .nullish(),
})

/** `DONE` includes failure. */
export function findOperationError({ error }: z.infer<typeof operation>): ComputeError | undefined {
  const [first] = error?.errors ?? []
  if (!first) return undefined
  const code = first.code ?? ''
  const failed = (fault: ComputeFault) => new ComputeError(fault, `${code}: ${first.message}`)
  if (code === 'QUOTA_EXCEEDED') return failed('cloud_quota')
  if (code.includes('RESOURCE_POOL_EXHAUSTED')) return failed('cloud_stock_out')
  return failed(/INTERNAL|UNAVAILABLE|RATE_|NOT_READY/.test(code) ? 'cloud_unavailable' : 'cloud_refused')
}

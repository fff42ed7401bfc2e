import { z } from 'zod'
import { parseJson } from '../../../../shared/contracts/parse.ts'
import { messageOf } from '../../../../shared/errors/errors.ts'
import { CloudError, type CloudFault, type Shortfall } from '../contract/cloud-error.ts'
import { GLOBAL } from './machine-type.ts'

const httpFailure = z.object({ code: z.int(), message: z.string() })
const body = z.object({
  error: z.object({ message: z.string(), errors: z.array(z.object({ reason: z.string() })).default([]) }),
})

/** The client gives the HTTP status as `code`, and the raw body as `message`. */
export function toCloudError(thrown: unknown): CloudError {
  if (thrown instanceof CloudError) return thrown
  if (/invalid_(grant|rapt)/.test(thrown instanceof Error ? thrown.message : '')) {
    const advice = 'Run `gcloud auth application-default login`, or use a service account.'
    return new CloudError('cloud_refused', `The Google credentials have lapsed. ${advice}`)
  }
  const { data: failure } = httpFailure.safeParse(thrown)
  if (!failure || failure.code < 400)
    return new CloudError('cloud_unavailable', `Google did not answer: ${messageOf(thrown)}`)
  const { code: status } = failure
  const { message = failure.message, errors = [] } =
    body.safeParse(parseJson(failure.message)).data?.error ?? {}
  const reasons = errors.map(({ reason }) => reason).join()
  const error = (code: CloudFault) => new CloudError(code, `Google answered ${status}: ${message}`)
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
export function findOperationError({ error }: z.infer<typeof operation>): CloudError | undefined {
  const [first] = error?.errors ?? []
  if (!first) return undefined
  const code = first.code ?? ''
  const failed = (fault: CloudFault) => new CloudError(fault, `${code}: ${first.message}`)
  if (code === 'QUOTA_EXCEEDED') return failed('cloud_quota')
  if (code.includes('RESOURCE_POOL_EXHAUSTED')) return failed('cloud_stock_out')
  return failed(/INTERNAL|UNAVAILABLE|RATE_|NOT_READY/.test(code) ? 'cloud_unavailable' : 'cloud_refused')
}

/** The details of the error have other names for the metrics than a region has. Its message has the same. */
export function readShortfall(message: string, region: string): Shortfall {
  const [, resource, limit] = /Quota '(\w+)' exceeded\.\s+Limit: (\d+(?:\.\d+)?)/.exec(message) ?? []
  return { resource, scope: /globally/.test(message) ? GLOBAL : region, limit: limit ? Number(limit) : null }
}

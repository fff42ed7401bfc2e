import { z } from 'zod'
import { parseJson } from '../../../../shared/contracts/parse.ts'
import { codeOf, messageOf } from '../../../../shared/errors/errors.ts'
import { parseQuantity } from '../../../../shared/units/quantity.ts'
import { CloudError, type CloudFault, type Shortfall } from '../contract/cloud-error.ts'

const apiException = z.object({ code: z.int(), body: z.unknown() })
const status = z.object({ reason: z.string().default(''), message: z.string() })

/** The client gives the HTTP status as `code`, and the body as it came. */
export function toCloudError(thrown: unknown, namespace: string): CloudError {
  if (thrown instanceof CloudError) return thrown
  const { data: failure } = apiException.safeParse(thrown)
  if (!failure) {
    if (!(thrown instanceof Error) || !/^(Fetch|Abort|Timeout)Error$/.test(thrown.name))
      return new CloudError(
        'cloud_refused',
        `The kubeconfig's credentials or their plugin failed: ${messageOf(thrown)}`,
      )
    const code = /CERT|SIGNATURE/.test(codeOf(thrown) ?? '') ? 'cloud_refused' : 'cloud_unavailable'
    return new CloudError(code, `The cluster did not answer: ${messageOf(thrown)}`)
  }
  const { code, body } = failure
  const { reason = '', message = String(body) } =
    status.safeParse(typeof body === 'string' ? parseJson(body) : body).data ?? {}
  const advice = /failed quota: .* must specify/.test(message) ? ". Set that under the pool's resources." : ''
  const error = (fault: CloudFault, shortfall?: Shortfall) =>
    new CloudError(fault, `The cluster answered ${code}: ${message}${advice}`, shortfall)
  // Creates that race for one quota get a conflict, and a new quota refuses all until its use has been counted.
  const isPassing = code >= 500 || code === 408 || code === 429 || reason === 'Conflict'
  if (isPassing || /status unknown for quota/.test(message)) return error('cloud_unavailable')
  if (/exceeded quota: /.test(message)) return error('cloud_quota', readShortfall(message, namespace))
  return error(code === 404 ? 'cloud_not_found' : code === 409 ? 'cloud_name_taken' : 'cloud_refused')
}

/** Such as `exceeded quota: team, requested: pods=1, used: pods=2, limited: pods=2`. It takes the first that is listed. */
function readShortfall(message: string, namespace: string): Shortfall {
  const [, name, resource] = /exceeded quota: (\S+), requested: ([^=]+)=/.exec(message) ?? []
  const [needed, used, limit] = [...message.matchAll(/(?:requested|used|limited): [^=]+=([^,\s]+)/g)].map(
    ([, amount = '']) => parseQuantity(amount),
  )
  return { resource, scope: `${namespace}/${name}`, needed, used, limit }
}

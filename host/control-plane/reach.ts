import { request } from 'undici'
import { messageOf } from '../../shared/errors/errors.ts'

/** Why a host could not reach an API at `url` from here, if it could not. */
export async function findReachProblem(url: string): Promise<string | undefined> {
  try {
    const { statusCode, body } = await request(`${url.replace(/\/+$/, '')}/healthz`, {
      signal: AbortSignal.timeout(10_000),
      reset: true,
    })
    if ((await body.text()) === '{"status":"ok"}') return undefined
    return `What answers at ${url}, with ${statusCode}, is not Oxfleet's API. A host follows no redirect and cannot sign in to a proxy.`
  } catch (error) {
    return `${url} cannot be reached: ${messageOf(error)}`
  }
}

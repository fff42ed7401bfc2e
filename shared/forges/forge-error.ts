import { codeOf, OxfleetError } from '../errors.ts'

const STATUSES = {
  forge_token_refused: 422,
  forge_not_found: 422,
  forge_refused: 422,
  forge_unavailable: 502,
  forge_throttled: 429,
}

export class ForgeError extends OxfleetError {
  constructor(code: keyof typeof STATUSES, message: string) {
    super(code, message, { status: STATUSES[code] })
  }
}

/** Nothing was done, and nothing is wrong: the call is to be made again later. */
export class Throttled extends ForgeError {
  readonly retryAt: Date

  constructor(forge: string, retryAt: Date) {
    super('forge_throttled', `The rate limit of ${forge} allows no more until ${retryAt.toISOString()}.`)
    this.retryAt = retryAt
  }
}

/** For `catch`: what the forge does not have becomes undefined. */
export const unlessMissing = (error: unknown): Promise<undefined> =>
  codeOf(error) === 'forge_not_found' ? Promise.resolve(undefined) : Promise.reject(error)

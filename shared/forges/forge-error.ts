import { OxfleetError, unlessCode } from '../errors.ts'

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

export const unlessMissing = unlessCode('forge_not_found')

import { OxfleetError, unlessCode } from '../../errors/errors.ts'

/** Nothing was done, and nothing is wrong: the call is to be made again later. */
export class Throttled extends OxfleetError {
  readonly retryAt: Date

  constructor(forge: string, retryAt: Date) {
    super('forge_throttled', `The rate limit of ${forge} allows no more until ${retryAt.toISOString()}.`)
    this.retryAt = retryAt
  }
}

export const unlessForbidden = unlessCode('forge_token_refused')
export const unlessMissing = unlessCode('forge_not_found')

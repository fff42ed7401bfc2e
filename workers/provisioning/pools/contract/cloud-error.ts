import type { Blocker } from '../../../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../../../shared/errors/errors.ts'
import { clip, oneLine } from '../../../../shared/text/text.ts'

/**
 * - `cloud_unavailable`: nothing is known, and the call is worth repeating as it was.
 * - `cloud_refused`: the request or the credentials need a person.
 */
export type CloudFault =
  | 'cloud_unavailable'
  | 'cloud_refused'
  | 'cloud_not_found'
  | 'cloud_name_taken'
  | 'cloud_quota'
  | 'cloud_stock_out'

/** What a refusal says of the quota that is short. */
export type Shortfall = Partial<Pick<Blocker, 'resource' | 'scope' | 'limit' | 'used' | 'needed'>>

export class CloudError extends OxfleetError {
  declare readonly code: CloudFault
  readonly shortfall: Shortfall

  constructor(code: CloudFault, message: string, shortfall: Shortfall = {}) {
    super(code, clip(oneLine(message), 1000), { status: 502 })
    this.shortfall = shortfall
  }
}

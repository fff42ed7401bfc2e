import { findKeyHolder } from '../../db/leases/find-key-holder.ts'
import { isCurrent } from '../../db/leases/leases.ts'
import type { LeaseRow } from '../../db/schema/index.ts'
import { OxfleetError } from '../../shared/errors.ts'
import type { ApiContext } from '../api-context.ts'
import { matches, unauthorized } from '../http/access.ts'

/** Who a model request is charged to, and what it may use. The operator's is `{}`. */
export interface Caller {
  lease?: LeaseRow
  accountId?: string
  reply?: { id: string; conversationId: string }
  model?: string
  lanes?: readonly string[]
}

export const gatewayKey = ({ id, generation, secret }: LeaseRow): string =>
  `oxl_${id}_${generation}_${secret}`

const KEY = /^oxl_([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})_(\d+)_/

export async function identifyCaller(
  api: ApiContext,
  key: string | undefined,
  operatorToken: string,
): Promise<Caller> {
  if (matches(key, operatorToken)) return {}
  const [, leaseId, generation] = KEY.exec(key ?? '') ?? []
  const holder = leaseId ? await findKeyHolder(api.store.db, leaseId) : undefined
  if (!holder || !matches(key, gatewayKey(holder.lease))) {
    throw unauthorized("Send a lease's key or the operator token.")
  }
  if (!isCurrent(holder.lease, Number(generation))) {
    throw new OxfleetError('stale_generation', "This key's lease has ended.", { status: 401 })
  }
  const { lease, accountId, lanes, profile } = holder
  const model = api.config.profiles.find(({ name }) => name === profile)?.model ?? api.config.model
  return { lease, accountId, lanes, model }
}

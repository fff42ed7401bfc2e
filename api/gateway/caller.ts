import { getDispatchRow } from '../../db/dispatches/read-dispatches.ts'
import { draftKey, findBacklog } from '../../db/forges/backlogs.ts'
import { findKeyHolder } from '../../db/leases/find-key-holder.ts'
import { isCurrent } from '../../db/leases/leases.ts'
import type { LeaseRow } from '../../db/schema/index.ts'
import { findProfile, modelOf } from '../../shared/config/profiles.ts'
import { explainNoLane, type Route, routesFor } from '../../shared/config/routes.ts'
import type { Config } from '../../shared/config/schema.ts'
import { OxfleetError } from '../../shared/errors.ts'
import type { ApiContext } from '../api-context.ts'
import { matches, UUID, unauthorized } from '../http/access.ts'
import type { CompletionRequest } from './wire.ts'

/** Who a model request is charged to, and what it may use. The operator's is `{}`. */
export interface Caller {
  lease?: LeaseRow
  accountId?: string
  capAccountId?: string | null
  reply?: { id: string; conversationId: string }
  /** The dispatch for whose goal it drafts issues. */
  drafter?: { dispatchId: string; conversationId: string }
  model?: string
  lanes?: readonly string[]
  /** It could not recover from a stream that breaks, so it sees none of a reply until that is whole. */
  takesWholeReplies?: boolean
}

export const gatewayKey = ({ id, generation, secret }: LeaseRow): string =>
  `oxl_${id}_${generation}_${secret}`

const KEY = new RegExp(`^oxl_(${UUID})_(\\d+)_`)
const DRAFT_KEY = new RegExp(`^oxd_(${UUID})_`)

const unknownKey = () => unauthorized("Send a lease's key or the operator token.")

export async function identifyCaller(
  api: ApiContext,
  key: string | undefined,
  operatorToken: string,
): Promise<Caller> {
  if (matches(key, operatorToken)) return {}
  const [, dispatchId] = DRAFT_KEY.exec(key ?? '') ?? []
  if (dispatchId) return identifyDrafter(api, dispatchId, key)
  const [, leaseId, generation] = KEY.exec(key ?? '') ?? []
  const holder = leaseId ? await findKeyHolder(api.store.db, leaseId) : undefined
  if (!holder || holder.lease.peer || !matches(key, gatewayKey(holder.lease))) {
    throw unknownKey()
  }
  if (!isCurrent(holder.lease, Number(generation))) throw leaseHasEnded()
  const { lease, accountId, capAccountId, lanes } = holder
  const profile = findProfile(api.config, holder.profile)
  const model = modelOf(api.config, holder)
  return { lease, accountId, capAccountId, lanes, model, takesWholeReplies: profile?.harness === 'command' }
}

async function identifyDrafter(
  { store, config }: ApiContext,
  dispatchId: string,
  key: string | undefined,
): Promise<Caller> {
  const backlog = await findBacklog(store.db, dispatchId)
  if (!backlog?.status.isOpen || !matches(key, draftKey(backlog))) throw unknownKey()
  const { accountId, conversationId } = await getDispatchRow(store.db, dispatchId)
  return { accountId, drafter: { dispatchId, conversationId }, model: config.model, takesWholeReplies: true }
}

export const leaseHasEnded = () =>
  new OxfleetError('stale_generation', "This key's lease has ended.", { status: 401 })

/** Fields that choose another model or a dearer service, for which the hold would be too small. */
const BILLED_APART =
  'models route provider preset plugins web_search_options service_tier audio prediction best_of'.split(' ')

export function allowedRoutes(config: Config, caller: Caller, request: CompletionRequest): Route[] {
  const { model } = request
  if (caller.model !== undefined && model !== caller.model) {
    throw new OxfleetError('model_not_allowed', `This key may use only the model "${caller.model}".`, {
      status: 403,
    })
  }
  const extra = caller.lease && BILLED_APART.find((field) => request[field] != null)
  if (extra) {
    throw new OxfleetError('field_not_allowed', `This key may not use "${extra}", which is billed apart.`, {
      status: 403,
    })
  }
  const routes = routesFor(config, model, caller.lanes)
  if (routes.length === 0) throw new OxfleetError('no_lane', explainNoLane(config, model), { status: 404 })
  return routes
}

/** Adds the goal's preferred reasoning effort, unless the harness has chosen one. */
export const withEffort = (request: CompletionRequest, { lease }: Caller): CompletionRequest =>
  lease?.reasoningEffort && !request.reasoning
    ? { reasoning_effort: lease.reasoningEffort, ...request }
    : request

import { draftKey, findBacklog } from '../../db/forges/backlogs.ts'
import { findKeyHolder, isCurrent } from '../../db/leases/leases.ts'
import type { LeaseRow } from '../../db/schema/index.ts'
import { getDispatchRow } from '../../db/store/rows.ts'
import { harnessOf, modelOf } from '../../shared/config/profiles.ts'
import { explainNoLane, type Route, routesFor, speaking } from '../../shared/config/routes.ts'
import type { Config } from '../../shared/config/schema.ts'
import { WIRE_PATHS } from '../../shared/contracts/wires.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { sha256 } from '../../shared/runtime/digest.ts'
import { clip } from '../../shared/text/text.ts'
import { matches, UUID, unauthorized } from '../http/access.ts'
import type { ApiContext } from '../http/context.ts'
import type { ModelRequest } from './wires/wire.ts'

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
  /** It is sent the words of such a reply as they come, for show. */
  wantsPreview?: boolean
  /** Oxfleet or a harness that it has set up writes its requests. */
  isOurs?: boolean
  /** It can go on in another format, under another lease. */
  changesFormat?: boolean
  /** It can be stopped between two requests, and go on later as if it had not been. */
  isResumable?: boolean
  /** Names its conversation to providers, which keep it near its cache. */
  session?: string
}

export const gatewayKey = ({ id, generation, secret }: LeaseRow): string =>
  `oxl_${id}_${generation}_${secret}`

const KEY = new RegExp(`^oxl_(${UUID})_(\\d+)_`)
const DRAFT_KEY = new RegExp(`^oxd_(${UUID})_`)

export const toSession = (name: string): string => sha256(name).slice(0, 32)

const unknownKey = () => unauthorized("Send a lease's key or the operator token.")

export async function identifyCaller(
  api: ApiContext,
  key: string | undefined,
  operatorToken: string,
): Promise<Caller> {
  if (matches(key, operatorToken)) return {}
  const [, leaseId, generation] = KEY.exec(key ?? '') ?? []
  const holder = leaseId ? await findKeyHolder(api.store.db, leaseId) : undefined
  if (!holder || holder.lease.peer || !matches(key, gatewayKey(holder.lease))) {
    throw unknownKey()
  }
  if (!isCurrent(holder.lease, Number(generation))) throw leaseHasEnded()
  const { lease, accountId, capAccountId, lanes } = holder
  const { format, replies, hasConversation } = harnessOf(api.config, holder.profile)
  return {
    ...{ lease, accountId, capAccountId, lanes },
    model: modelOf(api.config, holder),
    takesWholeReplies: replies !== 'streamed',
    wantsPreview: replies === 'whole',
    isOurs: format !== 'own',
    changesFormat: format === 'any',
    isResumable: hasConversation && holder.terms.action !== 'production',
    // A resume makes a new child, but keeps its first dispatch and the task.
    session: toSession(`${holder.rootId} ${holder.taskId}`),
  }
}

export async function identifyDrafter(
  { store, config }: ApiContext,
  key: string | undefined,
): Promise<Caller> {
  const [, dispatchId] = DRAFT_KEY.exec(key ?? '') ?? []
  const backlog = dispatchId ? await findBacklog(store.db, dispatchId) : undefined
  if (!dispatchId || !backlog?.status.isOpen || !matches(key, draftKey(backlog))) {
    throw unauthorized("Send an open backlog's key.")
  }
  const { accountId, conversationId } = await getDispatchRow(store.db, dispatchId)
  const drafter = { dispatchId, conversationId }
  return { accountId, drafter, model: config.model, takesWholeReplies: true, isOurs: true }
}

export const leaseHasEnded = () =>
  new OxfleetError('stale_generation', "This key's lease has ended.", { status: 401 })

/** The routes of a model, in any format. */
export function routesOf(config: Config, caller: Caller, model: string): Route[] {
  const routes = routesFor(config, model, caller.lanes)
  if (routes.length === 0) throw new OxfleetError('no_lane', explainNoLane(config, model), { status: 404 })
  return routes
}

/** The same for a request, which must be one that the caller may make and that some route can take. */
export function allowedRoutes(config: Config, caller: Caller, request: ModelRequest): Route[] {
  const { wire, billedApart } = request
  const model = caller.model ?? request.model
  const routes = routesOf(config, caller, model)
  // A harness picks its prompt and its tools by the provider's name for the model.
  if (request.model !== model && !routes.some((route) => route.model.id === request.model)) {
    throw new OxfleetError('model_not_allowed', `This key may use only the model "${model}".`)
  }
  if (caller.lease && billedApart) {
    const message = `This key may not use "${clip(billedApart, 80)}", which is billed apart.`
    throw new OxfleetError('field_not_allowed', message)
  }
  if (speaking(routes, wire.name).length > 0) return routes
  const spoken = [...new Set(routes.flatMap((route) => route.model.wires))].map(
    (name) => `/v1${WIRE_PATHS[name]}`,
  )
  const message = `No lane serves the model "${model}" at /v1${WIRE_PATHS[wire.name]}. Use ${spoken.join(' or ')}, or add ${wire.name} to the "wires" of a lane whose provider speaks it.`
  throw new OxfleetError('no_lane', message, { status: 404 })
}

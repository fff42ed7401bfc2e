import { UNKNOWN_SERVER } from '../../shared/config/presets.ts'
import type { Route } from '../../shared/config/routes.ts'
import type { PlainConversation } from '../../shared/contracts/wires.ts'
import type { Size } from '../../shared/lanes/budget.ts'
import { BYTES_PER_TOKEN } from '../../shared/planning/context-budget.ts'
import type { Caller } from './caller.ts'
import { type Bounds, worstCaseOf } from './price.ts'
import { WIRES } from './wires/index.ts'
import type { Json } from './wires/json.ts'
import { listParts, mapParts } from './wires/json.ts'
import type { ModelRequest } from './wires/wire.ts'

/** Providers scale a picture down, so its tokens do not grow with its bytes. */
const PICTURE_TOKENS = { usual: 1500, most: 16_000 }
const NO_PICTURE = '[A picture was here. The model that is now in use cannot see pictures.]'

/** A request as it came. `headers` are those that belong to its format. */
export interface Arrival {
  request: ModelRequest
  bytes: number
  headers: Record<string, string>
}

/** A request as it goes to one route. */
export interface Parcel extends Omit<Arrival, 'bytes'> {
  body: Buffer
  outputLimit: number
  isOurs: boolean
  session: string | undefined
  /** The signed and encrypted reasoning that is in it. */
  seals: string[]
  /** In nano-dollars. */
  worstCase: number
}

/** A request on its way out. It is packed for each route that it may take, with a limit that makes its worst case finite. */
export class Outbound {
  readonly model: string
  readonly size: Size
  readonly #caller: Caller
  readonly #arrivalFor: (route: Route) => Arrival
  readonly #parcels = new Map<Route, Parcel>()

  static of(caller: Caller, arrival: Arrival): Outbound {
    return new Outbound(caller, arrival, () => arrival)
  }

  /** Each route is asked in the format that it prefers. */
  static plain(caller: Caller, model: string, conversation: PlainConversation): Outbound {
    const bytes = Buffer.byteLength(JSON.stringify(conversation))
    const arrivalFor = (route?: Route) => {
      const wire = WIRES[route?.model.wires[0] ?? 'chat']
      return { request: wire.read(wire.compose(model, conversation)), bytes, headers: {} }
    }
    return new Outbound(caller, arrivalFor(), arrivalFor)
  }

  private constructor(caller: Caller, { request, bytes }: Arrival, arrivalFor: (route: Route) => Arrival) {
    const { pictures, pictureBytes } = weigh(request, request.turns)
    this.model = caller.model ?? request.model
    this.size = {
      inputTokens: Math.ceil((bytes - pictureBytes) / BYTES_PER_TOKEN) + pictures * PICTURE_TOKENS.usual,
      maxOutputTokens: request.maxOutputTokens ?? Number.MAX_SAFE_INTEGER,
    }
    this.#caller = caller
    this.#arrivalFor = arrivalFor
  }

  /** `refusedSeals` are those that the route has refused before. */
  parcelFor(route: Route, refusedSeals: ReadonlySet<string> | undefined): Parcel {
    const known = this.#parcels.get(route)
    if (known && !known.seals.some((seal) => refusedSeals?.has(seal))) return known
    const parcel = this.#pack(route, refusedSeals)
    this.#parcels.set(route, parcel)
    return parcel
  }

  #pack(route: Route, refusedSeals: ReadonlySet<string> | undefined): Parcel {
    const { model } = route
    const { request, headers } = this.#arrivalFor(route)
    const { isOurs = false, session, lease } = this.#caller
    const seals: string[] = []
    const target = {
      model,
      dialect: model.dialect ?? (isOurs && lease ? UNKNOWN_SERVER : undefined),
      outputLimit: Math.min(this.size.maxOutputTokens, model.maxOutputTokens),
      isOurs,
      session,
      effort: lease?.reasoningEffort ?? undefined,
      takesSeal(whole: string) {
        const seal = whole.slice(-64)
        if (refusedSeals?.has(seal)) return false
        seals.push(seal)
        return true
      },
    }
    const turns = isOurs && !model.images ? withoutPictures(request) : request.turns
    const body = Buffer.from(JSON.stringify(request.bodyFor(target, turns)))

    // No token of text is shorter than a byte, but a file can stand for any number of them.
    const { pictures, pictureBytes, hasFiles } = weigh(request, turns)
    const textBytes = body.length - pictureBytes
    const others = hasFiles
      ? Number.POSITIVE_INFINITY
      : pictures * (model.dialect?.pictureTokens ?? PICTURE_TOKENS.most)
    const worstCase = worstCaseOf(model, {
      inputTokens: Math.max(textBytes, Math.min(textBytes + others, model.contextTokens)),
      outputTokens: target.outputLimit * request.replies,
      mark: findMark(body),
    })
    return { request, headers, body, outputLimit: target.outputLimit, isOurs, session, seals, worstCase }
  }
}

/** Marks may be in many places. Within a text their quotes would be escaped, so a search finds only true ones. */
function findMark(body: Buffer): Bounds['mark'] {
  if (!body.includes('"cache_control":')) return undefined
  return body.includes('"ttl":"1h"') ? 'hour' : 'minutes'
}

function weigh({ wire: { partTypes }, hasHiddenInput }: ModelRequest, turns: readonly Json[]) {
  const weight = { pictures: 0, pictureBytes: 0, hasFiles: hasHiddenInput }
  for (const part of listParts(turns)) {
    weight.hasFiles ||= partTypes.files.some((type) => type === part.type)
    if (part.type !== partTypes.picture) continue
    weight.pictures += 1
    weight.pictureBytes += JSON.stringify(part).length
  }
  return weight
}

/** A conversation that has seen a picture must still be able to move to a model that cannot. */
const withoutPictures = ({ wire: { partTypes }, turns }: ModelRequest): Json[] =>
  turns.map((turn) =>
    mapParts(turn, (part) =>
      part.type === partTypes.picture ? { type: partTypes.text, text: NO_PICTURE } : part,
    ),
  )

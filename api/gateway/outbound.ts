import type { Model } from '../../shared/config/models.ts'
import { UNKNOWN_SERVER } from '../../shared/config/presets.ts'
import type { Route } from '../../shared/config/routes.ts'
import type { PlainConversation, WireName } from '../../shared/contracts/wires.ts'
import type { Size } from '../../shared/lanes/budget.ts'
import { BYTES_PER_TOKEN } from '../../shared/planning/context-budget.ts'
import type { Caller } from './caller.ts'
import { type Counts, type Outline, outline } from './counts.ts'
import { encodeRequest } from './known-turns.ts'
import { type Bounds, worstCaseOf } from './price.ts'
import { WIRES } from './wires/index.ts'
import type { Json } from './wires/json.ts'
import { listParts, mapParts, unlessSame } from './wires/json.ts'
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
  /** Only a conversation that will go on, and that costs something, has one. */
  outline: Outline | undefined
  bounds: Bounds
  /** In nano-dollars. */
  worstCase: number
}

/** What a route has shown to the caller so far. */
export interface Known {
  refusedSeals: ReadonlyMap<string, ReadonlySet<string>>
  counts: Counts
}

/** A request on its way out. It is packed for each route that it may take, with a limit that makes its worst case finite. */
export class Outbound {
  readonly model: string
  readonly size: Size
  readonly #caller: Caller
  readonly #arrivalFor: (route: Route) => Arrival
  readonly #parcels = new Map<Route, Parcel>()
  readonly #lowered = new Map<Route, number>()

  static of(caller: Caller, arrival: Arrival): Outbound {
    return new Outbound(caller, arrival, () => arrival)
  }

  /** Each route is asked in the format that it prefers, unless one is given. */
  static plain(caller: Caller, model: string, conversation: PlainConversation, format?: WireName): Outbound {
    const bytes = Buffer.byteLength(JSON.stringify(conversation))
    const arrivalFor = (route?: Route) => {
      const wire = WIRES[format ?? route?.model.wires[0] ?? 'chat']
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

  lowerOutputLimit(route: Route, limit: number): void {
    this.#lowered.set(route, limit)
    this.#parcels.delete(route)
  }

  parcelFor(route: Route, known: Known): Parcel {
    const refusedSeals = known.refusedSeals.get(route.key)
    const packed = this.#parcels.get(route)
    if (packed && !packed.seals.some((seal) => refusedSeals?.has(seal))) return packed
    const parcel = this.#pack(route, refusedSeals, known.counts)
    this.#parcels.set(route, parcel)
    return parcel
  }

  #pack(route: Route, refusedSeals: ReadonlySet<string> | undefined, counts: Counts): Parcel {
    const { model } = route
    const { request, headers } = this.#arrivalFor(route)
    const { isOurs = false, session, lease } = this.#caller
    const seals: string[] = []
    const target = {
      model,
      dialect: model.dialect ?? (isOurs && lease ? UNKNOWN_SERVER : undefined),
      outputLimit: Math.min(
        this.size.maxOutputTokens,
        this.#lowered.get(route) ?? model.maxOutputTokens,
        model.maxOutputTokens,
      ),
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
    const json = request.bodyFor(target, turns)
    const body = encodeRequest(json)

    const { outputLimit } = target
    const bounds = {
      inputTokens: boundTokens(request, model, turns, body.length),
      outputTokens: outputLimit * request.replies,
      mark: findMark(body),
    }
    const isFollowed = session && !request.hasHiddenInput && worstCaseOf(model, bounds) > 0
    const drawn = isFollowed ? outline(route.key, json) : undefined
    const counted = drawn && counts.find(drawn)
    if (counted) {
      const added = counted.rest.map(({ json }) => json)
      const bytes = counted.rest.reduce((sum, { bytes }) => sum + bytes, 0)
      bounds.inputTokens = Math.min(
        bounds.inputTokens,
        counted.tokens + boundTokens(request, model, added, bytes),
      )
    }
    const worstCase = worstCaseOf(model, bounds)
    return { request, headers, body, outputLimit, isOurs, session, seals, outline: drawn, bounds, worstCase }
  }
}

/** No token of text is shorter than a byte, but a file can stand for any number of them. */
function boundTokens(request: ModelRequest, model: Model, turns: readonly Json[], bytes: number): number {
  const { pictures, pictureBytes, hasFiles } = weigh(request, turns)
  const textBytes = bytes - pictureBytes
  const others = hasFiles
    ? Number.POSITIVE_INFINITY
    : pictures * (model.dialect?.pictureTokens ?? PICTURE_TOKENS.most)
  return Math.max(textBytes, Math.min(textBytes + others, model.contextTokens))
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
    unlessSame(
      turn,
      mapParts(turn, (part) =>
        part.type === partTypes.picture ? { type: partTypes.text, text: NO_PICTURE } : part,
      ),
    ),
  )

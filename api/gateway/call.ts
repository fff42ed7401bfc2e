import { randomUUID } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import type { NewRequest } from '../../db/ledger/holds.ts'
import type { Route } from '../../shared/config/routes.ts'
import type { WireName } from '../../shared/contracts/wires.ts'
import type { Ticket } from '../../shared/lanes/budget.ts'
import type { Caller } from './caller.ts'
import { Counts } from './counts.ts'
import { type Spot, spotFor } from './holds.ts'
import { Journey } from './journey.ts'
import type { Outbound, Parcel } from './outbound.ts'
import { worstCaseOf } from './price.ts'
import type { Chunk, Usage } from './wires/wire.ts'

const REMEMBERED_CALLERS = 10_000
/** A reply with less room than this is seldom of any use. */
const LEAST_OUTPUT = 2048
/** A provider that counts fewer tokens than this share of our guess leaves some out, such as those from its cache. */
const LEAST_COUNTED = 0.25

/** What the routes have shown to one child or conversation. */
class Acquaintance {
  /** The key of the route that last served it. */
  lastUsed: string | undefined
  /** The keys of the routes that it left for another format. It is not sent back to them that way. */
  readonly left = new Set<string>()
  readonly refusedSeals = new Map<string, Set<string>>()
  readonly counts = new Counts()

  noteRefusedSeals({ key }: Route, seals: readonly string[]): void {
    this.refusedSeals.set(key, new Set([...(this.refusedSeals.get(key) ?? []), ...seals]))
  }
}

/** What one API instance remembers of the routes for itself. */
export class RouteMemory {
  readonly #callers = new LRUCache<string, Acquaintance>({
    max: REMEMBERED_CALLERS,
    memoMethod: () => new Acquaintance(),
  })
  /** When each route last served anybody, by its key. */
  readonly servedAt = new Map<string, number>()
  /** For a route whose prices have proved too low, the most that a request has cost. */
  readonly overruns = new Map<string, number>()
  /** The most tokens that each route has written in a second. */
  readonly speeds = new Map<string, number>()

  acquaintanceOf(callerId: string | undefined): Acquaintance {
    return callerId ? this.#callers.memo(callerId) : new Acquaintance()
  }
}

export interface Listener {
  /** The request is waiting for a lane or for money. */
  onHeld?(): void
  /** A provider is working on it, though another may yet take over. */
  onAccepted?(): void
  onChunks(chunks: Chunk[], lane: string): void
  /** Words of a reply that is withheld, which may yet break off. */
  onPreview?(text: string): void
  /** A try has failed, and is in the ledger. */
  onFailed?(): Promise<void>
}

export interface Order {
  caller: Caller
  outbound: Outbound
  /** Undefined for a request that can be put in any format. */
  wire: WireName | undefined
  routes: readonly Route[]
  listener: Listener
  signal: AbortSignal
  /** It only asks whether its route serves at all, and nobody waits for its reply. */
  isSounding?: boolean
}

/** One request on its way. */
export class Call {
  readonly order: Order
  readonly journey: Journey
  readonly spot: Spot
  readonly acquaintance: Acquaintance
  readonly arrivedAt: number
  /** Once the caller has seen part of one lane's reply, no other can take over. */
  hasBegun = false
  readonly #memory: RouteMemory

  constructor(order: Order, memory: RouteMemory, now: number) {
    const { caller, routes, outbound } = order
    this.order = order
    this.acquaintance = memory.acquaintanceOf(caller.session)
    this.journey = new Journey(routes, outbound.model, this.acquaintance.lastUsed)
    this.spot = spotFor(caller)
    this.arrivedAt = now
    this.#memory = memory
  }

  parcelFor(route: Route): Parcel {
    return this.order.outbound.parcelFor(route, this.acquaintance)
  }

  holdFor(route: Route): number {
    return Math.max(this.parcelFor(route).worstCase, this.#memory.overruns.get(route.key) ?? 0)
  }

  /** Its hold with the least output limit that is worth a request. */
  leastHoldFor(route: Route): number {
    const { bounds, request } = this.parcelFor(route)
    const outputTokens = Math.min(bounds.outputTokens, LEAST_OUTPUT * request.replies)
    return Math.max(
      worstCaseOf(route.model, { ...bounds, outputTokens }),
      this.#memory.overruns.get(route.key) ?? 0,
    )
  }

  /** Lowers its output limit on a route until its hold is within `room`. False when that cannot be done. */
  shrink(route: Route, room: number): boolean {
    const [least, { worstCase, outputLimit }] = [this.leastHoldFor(route), this.parcelFor(route)]
    if (least > room || worstCase <= room) return false
    const share = (room - least) / (worstCase - least)
    this.order.outbound.lowerOutputLimit(
      route,
      Math.floor(LEAST_OUTPUT + share * (outputLimit - LEAST_OUTPUT)),
    )
    return true
  }

  noteCounted(route: Route, usage: Usage | undefined): void {
    const { outline } = this.parcelFor(route)
    if (outline && usage && usage.inputTokens >= LEAST_COUNTED * this.order.outbound.size.inputTokens)
      this.acquaintance.counts.note(outline, usage)
  }

  describe({ route, budgetPerMinute }: Ticket): NewRequest {
    const { lease, reply, drafter } = this.order.caller
    return {
      id: randomUUID(),
      conversationId: (lease ?? reply ?? drafter)?.conversationId,
      messageId: reply?.id,
      dispatchId: (lease ?? drafter)?.dispatchId,
      childId: lease?.childId,
      attemptId: lease?.attemptId,
      lane: route.lane.name,
      wire: this.parcelFor(route).request.wire.name,
      requestedModel: this.order.outbound.model,
      routedModel: route.name,
      budgetPerMinute,
    }
  }
}

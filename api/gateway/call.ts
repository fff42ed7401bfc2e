import { randomUUID } from 'node:crypto'
import type { NewRequest } from '../../db/ledger/holds.ts'
import type { Route } from '../../shared/config/routes.ts'
import type { WireName } from '../../shared/contracts/wires.ts'
import type { Ticket } from '../../shared/lanes/budget.ts'
import type { Caller } from './caller.ts'
import { type Spot, spotFor } from './holds.ts'
import { Journey } from './journey.ts'
import type { Outbound, Parcel } from './outbound.ts'
import type { Acquaintance, RouteMemory } from './route-memory.ts'
import type { Chunk } from './wires/wire.ts'

export interface Listener {
  /** The request is waiting for a lane or for money. */
  onHeld?(): void
  /** A provider is working on it, though another may yet take over. */
  onAccepted?(): void
  onChunks(chunks: Chunk[], lane: string): void
}

export interface Order {
  caller: Caller
  outbound: Outbound
  /** Undefined for a request that can be put in any format. */
  wire: WireName | undefined
  routes: readonly Route[]
  listener: Listener
  signal: AbortSignal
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
    return this.order.outbound.parcelFor(route, this.acquaintance.sealsRefusedBy(route))
  }

  holdFor(route: Route): number {
    return this.#memory.holdFor(route, this.parcelFor(route).worstCase)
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

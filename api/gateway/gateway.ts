import { randomUUID } from 'node:crypto'
import type { NewRequest } from '../../db/ledger/holds.ts'
import type { Route } from '../../shared/config/routes.ts'
import type { Ticket } from '../../shared/lanes/budget.ts'
import type { Report } from '../../shared/lanes/learn.ts'
import type { ApiContext } from '../api-context.ts'
import { allowedRoutes, type Caller, leaseHasEnded, withEffort } from './caller.ts'
import { CHAT_LINE } from './fair-queue.ts'
import { Holds, type Place, placeFor } from './holds.ts'
import { Journey, LaneError } from './journey.ts'
import { Lanes } from './lanes.ts'
import { isLooping } from './looping.ts'
import { Meter } from './meter.ts'
import { Outbound } from './outbound.ts'
import type { Chunk } from './read-stream.ts'
import { RouteMemory } from './route-memory.ts'
import { outOfLanes, outOfMoney, stopLoop } from './turn-away.ts'
import { type Result, Upstream } from './upstream.ts'
import type { CompletionRequest } from './wire.ts'

export interface Listener {
  /** The request is waiting for a lane or for money. */
  onHeld?(): void
  /** A provider is working on it, though another may yet take over. */
  onAccepted?(): void
  onChunk(chunk: Chunk, lane: string): void
}

/** One request on its way. */
interface Call {
  caller: Caller
  outbound: Outbound
  journey: Journey
  place: Place
  listener: Listener
  signal: AbortSignal
  arrivedAt: number
  /** Once the caller has seen part of one lane's reply, no other can take over. */
  hasBegun: boolean
}

/**
 * Carries every model request: finds it a lane, holds its worst case, records each try, and moves on from those that
 * fail.
 */
export class Gateway {
  readonly #api: ApiContext
  readonly #lanes: Lanes
  readonly #holds: Holds
  readonly #upstream: Upstream
  readonly #memory = new RouteMemory()

  /** `keys` has each lane's provider key by the lane's name. */
  constructor(api: ApiContext, keys: ReadonlyMap<string, string>) {
    this.#api = api
    this.#lanes = new Lanes(api)
    this.#holds = new Holds(api)
    this.#upstream = new Upstream(keys)
  }

  start(): Promise<void> {
    return this.#lanes.start()
  }

  async stop(): Promise<void> {
    await Promise.all([this.#lanes.stop(), this.#holds.stop(), this.#upstream.stop()])
  }

  /**
   * Gives the lane that served the request, and its reply unless that was streamed to `listener`. Each ledger row is
   * settled before the last chunk is passed on or anything is thrown. Aborting `signal` hangs up on the provider.
   */
  async complete(caller: Caller, request: CompletionRequest, listener: Listener, signal: AbortSignal) {
    const { config, store } = this.#api
    const { maxRepeats } = config.recovery
    if (caller.lease && maxRepeats && isLooping(request.messages, maxRepeats))
      throw await stopLoop(this.#api, caller, signal)
    const callerId = caller.lease?.childId ?? caller.reply?.conversationId
    const journey = new Journey(
      allowedRoutes(config, caller, request),
      request.model,
      this.#memory.lastUsedBy(callerId),
    )
    const parts = {
      caller,
      listener,
      signal,
      journey,
      outbound: new Outbound(withEffort(request, caller)),
      place: placeFor(caller),
    }
    const call: Call = { ...parts, arrivedAt: store.board.now(), hasBegun: false }
    for (;;) {
      listener.onHeld?.()
      const { ticket, id } = await this.#clear(call).finally(() => this.#holds.leave(call.place))
      const { route } = ticket
      const result = await this.#try(call, ticket, id)
      if (result.outcome === 'cancelled') throw signal.reason
      if (result.outcome === 'succeeded') {
        this.#memory.noteServed(route, callerId, store.board.now())
        if (typeof result.reply === 'string') return { lane: route.lane.name, whole: result.reply }
        for (const chunk of result.reply) listener.onChunk(chunk, route.lane.name)
        return { lane: route.lane.name, whole: undefined }
      }
      if (call.hasBegun || result.failure.fault === 'bad_request') throw new LaneError(route, result)
      journey.fail(route, result, store.board.now(), this.#memory.servedAt(route))
    }
  }

  /** Waits until the request has a ticket and a hold at one and the same time. */
  async #clear(call: Call): Promise<{ ticket: Ticket; id: string }> {
    const { caller, outbound, journey, place, signal } = call
    for (;;) {
      const { ticket, passedOver } = await this.#awaitTicket(call)
      const { route } = ticket
      const row = { ...describe(call, ticket), ...journey.moveTo(route, passedOver) }
      const amount = this.#memory.holdFor(outbound, route)
      const giveBack = () => this.#lanes.report(ticket, { kind: 'unused' })
      const { kind, spentAccountId } = await this.#holds.take(place, row, amount).catch((error) => {
        giveBack()
        throw error
      })
      if (kind === 'fits') return { ticket, id: row.id }

      // A ticket is for now. Kept through a wait for money, it would idle its lane and later overrun it.
      giveBack()
      journey.isOwedTurn = true
      if (kind === 'stale' && caller.lease) throw leaseHasEnded()
      const isDear = (other: Route) => this.#memory.holdFor(outbound, other) >= amount
      if (spentAccountId !== null) journey.giveUp(isDear, { accountId: spentAccountId, amount })
      else if (!journey.tryCheaper(isDear, ticket.at)) await this.#holds.waitForRoom(place, signal)
    }
  }

  async #awaitTicket({ caller, outbound, journey, arrivedAt, signal }: Call) {
    const { routes, notBefore, obstacle, isOwedTurn: isFirst } = journey
    const line = caller.lease?.dispatchId ?? (caller.reply ? CHAT_LINE : 'direct')
    const want = {
      routes,
      notBefore,
      arrivedAt,
      line,
      isFirst,
      size: outbound.size,
      isAttended: !caller.lease,
    }
    const answer = routes.length > 0 ? await this.#lanes.acquire(want, signal) : undefined
    if (answer?.kind === 'go') return answer
    if (obstacle instanceof LaneError) throw obstacle
    if (obstacle) throw await outOfMoney(this.#api, caller, { ...obstacle, outages: answer?.outages }, signal)
    throw await outOfLanes(this.#api, caller, answer?.outages ?? [], signal)
  }

  async #try(call: Call, ticket: Ticket, id: string): Promise<Result> {
    const { caller, outbound, listener, signal } = call
    const { route } = ticket
    if (signal.aborted) {
      this.#lanes.report(ticket, { kind: 'unused' })
      await this.#holds.settle({ id, outcome: 'cancelled', cost: 0, estimated: false })
      return { outcome: 'cancelled' }
    }
    const meter = new Meter()
    const onText = (chunk: Chunk) => {
      call.hasBegun = true
      listener.onChunk(chunk, route.lane.name)
    }
    const result = await this.#upstream.send(
      route,
      outbound,
      {
        meter,
        onText: caller.takesWholeReplies ? undefined : onText,
        onAccepted: (readings) => {
          this.#lanes.report(ticket, { kind: 'accepted', readings })
          listener.onAccepted?.()
        },
      },
      signal,
    )
    this.#lanes.report(ticket, reportOn(result, meter))
    const fault = 'failure' in result ? result.failure.fault : undefined
    const settlement = meter.settlement(result.outcome, route, outbound)
    if (settlement.cost > this.#memory.holdFor(outbound, route)) {
      this.#memory.noteOverrun(route, settlement.cost)
      this.#api.log.warn({ route: route.key }, 'a request cost more than its configured prices allow')
    }
    await this.#holds.settle({ id, fault, ...settlement })
    return result
  }
}

function describe(
  { caller: { lease, reply, drafter }, outbound }: Call,
  { route, budgetPerMinute }: Ticket,
): NewRequest {
  return {
    id: randomUUID(),
    conversationId: (lease ?? reply ?? drafter)?.conversationId,
    messageId: reply?.id,
    dispatchId: (lease ?? drafter)?.dispatchId,
    childId: lease?.childId,
    attemptId: lease?.attemptId,
    lane: route.lane.name,
    requestedModel: outbound.request.model,
    routedModel: route.name,
    budgetPerMinute,
  }
}

function reportOn(result: Result, meter: Meter): Report {
  if (result.outcome === 'succeeded') return { kind: 'served', tokens: meter.tokens }
  if (result.outcome === 'cancelled' || ['bad_request', 'too_large'].includes(result.failure.fault)) {
    return { kind: 'dropped' }
  }
  return { kind: 'failed', failure: result.failure, readings: result.readings }
}

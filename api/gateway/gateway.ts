import { type Route, speaking, speakingWell } from '../../shared/config/routes.ts'
import type { Ending, PlainConversation, WireName } from '../../shared/contracts/wires.ts'
import type { Ticket } from '../../shared/lanes/budget.ts'
import { listFormats } from '../../shared/lanes/formats.ts'
import { isRequestsOwn } from '../../shared/lanes/trouble.ts'
import { pause } from '../../shared/runtime/timing.ts'
import type { ApiContext } from '../http/context.ts'
import { Call, type Listener, type Order, RouteMemory } from './call.ts'
import { allowedRoutes, type Caller, leaseHasEnded, routesOf } from './caller.ts'
import { CHAT_LINE } from './fair-queue.ts'
import { Funds } from './funds.ts'
import { Holds } from './holds.ts'
import { LaneError } from './journey.ts'
import { Lanes } from './lanes.ts'
import type { Observation } from './learn.ts'
import { Meter } from './meter.ts'
import { type Arrival, Outbound } from './outbound.ts'
import { isLooping, LanesExhausted, makeWay, readOutlook, stopLoop, turnAway } from './turn-away.ts'
import { findCutPrompt, type Result, Upstream, type Watcher } from './upstream.ts'
import type { Chunk } from './wires/wire.ts'

export interface Served {
  lane: string
  ending: Ending
  /** What the listener has not had: a whole reply, or the end of a stream with all its tool calls. */
  rest: Chunk[]
}

/** Somebody is watching a chat reply, and pays for each try that breaks. */
const MAX_BROKEN_REPLIES = 3
const ASK_FOR_FUNDS_EVERY_MS = 500
const SOUNDING = { turns: [{ role: 'user', content: 'Say OK.' }] } satisfies PlainConversation
const SOUNDING_TOKENS = 16

/**
 * Carries every model request: finds it a lane, holds its worst case, records each try, and moves on from those that
 * fail.
 */
export class Gateway {
  readonly #api: ApiContext
  readonly #lanes: Lanes
  readonly #holds: Holds
  readonly #funds: Funds
  readonly #upstream: Upstream
  /** The small requests under way that ask whether a route serves at all, by its key. */
  readonly #soundings = new Map<string, Promise<unknown>>()
  readonly #memory = new RouteMemory()

  /** `keys` has each lane's provider key by the lane's name. */
  constructor(api: ApiContext, keys: ReadonlyMap<string, string>) {
    this.#api = api
    this.#lanes = new Lanes(api, keys)
    this.#funds = new Funds(api)
    this.#holds = new Holds(api)
    this.#upstream = new Upstream(keys)
  }

  start(): Promise<void> {
    return this.#lanes.start()
  }

  async stop(): Promise<void> {
    await Promise.all(this.#soundings.values())
    await Promise.all([this.#lanes.stop(), this.#holds.stop(), this.#upstream.stop()])
  }

  /**
   * Serves a request in its own format. Each ledger row is settled before this resolves or throws. Aborting `signal`
   * hangs up on the provider.
   */
  async complete(caller: Caller, arrival: Arrival, listener: Listener, signal: AbortSignal): Promise<Served> {
    const { request } = arrival
    const { maxRepeats } = this.#api.config.recovery
    const all = allowedRoutes(this.#api.config, caller, request)
    if (caller.lease && maxRepeats && isLooping(request, maxRepeats))
      throw await stopLoop(this.#api, caller, signal)
    const wire = request.wire.name
    const routes = caller.isOurs ? await this.#routesOfLease(caller, all, wire) : speaking(all, wire)
    return this.#carry({ caller, outbound: Outbound.of(caller, arrival), wire, routes, listener, signal })
  }

  /** The same for text alone, in whichever format its lane prefers. All of the reply's text goes to `onText`. */
  async ask(
    caller: Caller,
    conversation: PlainConversation,
    { onText, onFailed }: Pick<Listener, 'onFailed'> & { onText(text: string): void },
    signal: AbortSignal,
  ) {
    const { config } = this.#api
    const onChunks = (chunks: Chunk[]) => onText(chunks.map(({ text }) => text ?? '').join(''))
    const { ending, rest } = await this.#carry({
      caller,
      outbound: Outbound.plain(caller, config.model, conversation),
      wire: undefined,
      routes: routesOf(config, caller, config.model),
      listener: { onChunks, onFailed },
      signal,
    })
    onChunks(rest)
    return ending
  }

  async #routesOfLease({ model = '' }: Caller, all: Route[], wire: WireName): Promise<Route[]> {
    const best = speakingWell(all, wire)
    if (best.length === 0) return speaking(all, wire)
    if (best.length === all.length || best.every(({ name }) => name === model)) return best
    return (
      listFormats(all, model, await readOutlook(this.#api)).find((each) => each.wire === wire)?.routes ?? best
    )
  }

  async #carry(order: Order): Promise<Served> {
    const { board } = this.#api.store
    const call = new Call(order, this.#memory, board.now())
    for (let broken = 0; ; ) {
      order.listener.onHeld?.()
      await this.#awaitFunds(call)
      const { ticket, id } = await this.#clear(call).finally(() => this.#holds.leave(call.spot))
      const { route } = ticket
      const meter = new Meter()
      const result = await this.#try(call, ticket, id, meter)
      if (result.outcome === 'cancelled') throw order.signal.reason
      if (result.outcome === 'succeeded') {
        call.acquaintance.lastUsed = route.key
        return {
          lane: route.lane.name,
          ending: meter.ending(call.parcelFor(route).outputLimit),
          rest: result.rest,
        }
      }
      await order.listener.onFailed?.()
      if (result.outcome === 'broken' && order.caller.reply && ++broken === MAX_BROKEN_REPLIES)
        throw new LaneError(route, result)
      // A provider does not say which seal it refuses. The conversation can go on without any.
      const { seals } = call.parcelFor(route)
      if (result.refusesSeals && seals.length > 0 && !call.hasBegun) {
        call.acquaintance.noteRefusedSeals(route, seals)
        call.journey.isOwedTurn = true
        continue
      }
      if (result.failure.fault === 'bad_request') throw new LaneError(route, result)
      call.journey.fail(route, result, board.now(), this.#memory.servedAt.get(route.key) ?? 0)
      if (!call.hasBegun) continue
      const { routes, obstacle, failures } = call.journey
      if (routes.length === 0 && obstacle instanceof LaneError && obstacle.isHopeless)
        throw await turnAway(this.#api, call, undefined)
      call.acquaintance.failures = failures
      throw new LaneError(route, result)
    }
  }

  /** A child that must make way for others checkpoints. One that would then have to start again waits here instead. */
  async #awaitFunds(call: Call): Promise<void> {
    const { caller, signal } = call.order
    const [first] = call.journey.routes
    if (!caller.lease || !first || call.holdFor(first) === 0) return
    while (!(await this.#funds.isFunded(caller.lease.childId))) {
      if (caller.isResumable) throw await makeWay(this.#api, caller, signal)
      await pause(ASK_FOR_FUNDS_EVERY_MS, signal)
      signal.throwIfAborted()
    }
  }

  /** Waits until the request has a ticket and a hold at one and the same time. */
  async #clear(call: Call): Promise<{ ticket: Ticket; id: string }> {
    const { order, journey, spot } = call
    for (;;) {
      const { ticket, passedOver } = await this.#awaitTicket(call)
      const { route } = ticket
      const row = { ...call.describe(ticket), ...journey.moveTo(route, passedOver) }
      const amount = call.holdFor(route)
      const giveBack = () => this.#lanes.report(ticket, { kind: 'unused' })
      const { kind, spentAccountId, room } = await this.#holds.take(spot, row, amount).catch((error) => {
        giveBack()
        throw error
      })
      if (kind === 'fits') return { ticket, id: row.id }

      // A ticket is for now. Kept through a wait for money, it would idle its lane and later overrun it.
      giveBack()
      journey.isOwedTurn = true
      if (kind === 'stale' && order.caller.lease) throw leaseHasEnded()
      if (spentAccountId === null) {
        const isDear = (other: Route) => call.holdFor(other) >= amount
        if (!journey.tryCheaper(isDear, ticket.at)) await this.#holds.waitForMoney(spot, order.signal)
      } else if (!call.shrink(route, room)) {
        const least = call.leastHoldFor(route)
        journey.giveUp((other) => call.leastHoldFor(other) >= least, {
          accountId: spentAccountId,
          amount: least,
        })
      }
    }
  }

  async #awaitTicket(call: Call) {
    const { caller, outbound, signal } = call.order
    const { routes, notBefore, isOwedTurn: isFirst } = call.journey
    const want = {
      routes,
      notBefore,
      isFirst,
      arrivedAt: call.arrivedAt,
      line: caller.lease?.dispatchId ?? (caller.reply ? CHAT_LINE : 'direct'),
      size: outbound.size,
      isAttended: !caller.lease,
    }
    const answer = routes.length > 0 ? await this.#lanes.acquire(want, signal) : undefined
    if (answer?.kind === 'go') return answer
    if (call.order.isSounding) throw new LanesExhausted(answer?.outages ?? [])
    throw await turnAway(this.#api, call, answer?.outages)
  }

  async #try(call: Call, ticket: Ticket, id: string, meter: Meter): Promise<Result> {
    const { caller, outbound, listener, signal } = call.order
    const { route } = ticket
    if (signal.aborted) {
      this.#lanes.report(ticket, { kind: 'unused' })
      await this.#holds.settle({ id, outcome: 'cancelled', cost: 0, estimated: false })
      return { outcome: 'cancelled' }
    }
    const parcel = call.parcelFor(route)
    const { inputTokens } = outbound.size
    const onText = (chunks: Chunk[]) => {
      call.hasBegun = true
      listener.onChunks(chunks, route.lane.name)
    }
    const onAccepted: Watcher['onAccepted'] = (readings) => {
      this.#lanes.report(ticket, { kind: 'accepted', readings })
      listener.onAccepted?.()
    }
    const watcher = { meter, onAccepted, onText: caller.takesWholeReplies ? undefined : onText }
    const sent = await this.#upstream.send(route, parcel, watcher, signal)
    const result = (sent.outcome === 'succeeded' && findCutPrompt(route, inputTokens, meter.usage)) || sent
    const isInDoubt = !call.order.isSounding && 'failure' in result && call.journey.isInDoubt(ticket, result)
    if (isInDoubt) this.#sound(call, route)
    this.#lanes.report(ticket, isInDoubt ? { kind: 'dropped' } : reportOn(result, meter))
    const fastest = this.#memory.speeds.get(route.key) ?? 0
    if (result.outcome === 'succeeded') {
      this.#memory.servedAt.set(route.key, this.#api.store.board.now())
      this.#memory.speeds.set(route.key, Math.max(fastest, meter.speed))
      call.noteCounted(route, meter.usage)
    }
    const fault = 'failure' in result ? result.failure.fault : undefined
    const settlement = meter.settlement(result, route.model, { parcel, inputTokens, fastest })
    if (settlement.cost > call.holdFor(route)) {
      this.#memory.overruns.set(route.key, settlement.cost)
      this.#api.log.warn({ route: route.key }, 'a request cost more than its configured prices allow')
    }
    await this.#holds.settle({ id, fault, ...settlement })
    this.#funds.noteSpent(settlement.cost)
    return result
  }

  /** Asks a route for next to nothing, at the cost of a request that fails on it. The answer is what counts for the lane. */
  #sound(failing: Call, route: Route): void {
    if (this.#soundings.has(route.key)) return
    const { lease, accountId, capAccountId, model = failing.order.outbound.model } = failing.order.caller
    const caller = { lease, accountId, capAccountId, isOurs: true }
    const wire = failing.parcelFor(route).request.wire.name
    const outbound = Outbound.plain(caller, model, SOUNDING, wire)
    outbound.lowerOutputLimit(route, SOUNDING_TOKENS)
    const order = { caller, outbound, wire, routes: [route], listener: { onChunks() {} }, isSounding: true }
    const call = new Call({ ...order, signal: this.#api.stopping }, this.#memory, failing.arrivedAt)
    call.journey.isOwedTurn = true
    const sounding = this.#clear(call)
      .finally(() => this.#holds.leave(call.spot))
      .then(({ ticket, id }) => this.#try(call, ticket, id, new Meter()))
      // Without a lane or money for it, there is none for the request either.
      .catch(() => {})
      .finally(() => this.#soundings.delete(route.key))
    this.#soundings.set(route.key, sounding)
  }
}

function reportOn(result: Result, { usage }: Meter): Observation {
  if (result.outcome === 'succeeded')
    return { kind: 'served', tokens: usage && usage.inputTokens + usage.outputTokens }
  if (result.outcome === 'cancelled' || isRequestsOwn(result.failure.fault)) return { kind: 'dropped' }
  return { kind: 'failed', failure: result.failure, readings: result.readings }
}

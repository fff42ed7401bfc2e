import type { Route } from '../../shared/config/routes.ts'
import type { PlainConversation } from '../../shared/contracts/wires.ts'
import type { Ticket } from '../../shared/lanes/budget.ts'
import { isRequestsOwn } from '../../shared/lanes/trouble.ts'
import type { ApiContext } from '../http/context.ts'
import { Call, RouteMemory } from './call.ts'
import { leaseHasEnded } from './caller.ts'
import { CHAT_LINE } from './fair-queue.ts'
import { Holds } from './holds.ts'
import { Lanes } from './lanes.ts'
import type { Observation } from './learn.ts'
import { Meter } from './meter.ts'
import { Outbound } from './outbound.ts'
import { LanesExhausted, turnAway } from './turn-away.ts'
import { findCutPrompt, type Result, Upstream, type Watcher } from './upstream.ts'
import type { Chunk } from './wires/wire.ts'

const SOUNDING = { turns: [{ role: 'user', content: 'Say OK.' }] } satisfies PlainConversation
const SOUNDING_TOKENS = 16

/** One try, as it was settled. `cost` is in nano-dollars. */
export interface Tried {
  route: Route
  result: Result
  meter: Meter
  cost: number
}

/** Makes one try at a time of a request: finds it a lane, holds its worst case, sends it, and settles it. */
export class Courier {
  readonly memory = new RouteMemory()
  readonly #api: ApiContext
  readonly #lanes: Lanes
  readonly #holds: Holds
  readonly #upstream: Upstream
  /** The small requests under way that ask whether a route serves at all, by its key. */
  readonly #soundings = new Map<string, Promise<unknown>>()

  constructor(api: ApiContext, keys: ReadonlyMap<string, string>) {
    this.#api = api
    this.#lanes = new Lanes(api, keys)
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

  async tryOnce(call: Call): Promise<Tried> {
    const { ticket, id } = await this.#clear(call).finally(() => this.#holds.leave(call.spot))
    const meter = new Meter()
    return { route: ticket.route, meter, ...(await this.#try(call, ticket, id, meter)) }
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

  async #try(call: Call, ticket: Ticket, id: string, meter: Meter) {
    const { caller, outbound, listener, signal } = call.order
    const { route } = ticket
    if (signal.aborted) {
      this.#lanes.report(ticket, { kind: 'unused' })
      await this.#holds.settle({ id, outcome: 'cancelled', cost: 0, estimated: false })
      return { result: { outcome: 'cancelled' } as const, cost: 0 }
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
    const watcher: Watcher = {
      ...{ meter, onAccepted },
      onText: caller.takesWholeReplies ? undefined : onText,
      onPreview: caller.wantsPreview ? (text) => listener.onPreview?.(text) : undefined,
    }
    const sent = await this.#upstream.send(route, parcel, watcher, signal)
    const result = (sent.outcome === 'succeeded' && findCutPrompt(route, inputTokens, meter.usage)) || sent
    const isInDoubt = !call.order.isSounding && 'failure' in result && call.journey.isInDoubt(ticket, result)
    if (isInDoubt) this.#sound(call, route)
    this.#lanes.report(ticket, isInDoubt ? { kind: 'dropped' } : reportOn(result, meter))
    const fastest = this.memory.speeds.get(route.key) ?? 0
    if (result.outcome === 'succeeded') {
      this.memory.servedAt.set(route.key, this.#api.store.board.now())
      this.memory.speeds.set(route.key, Math.max(fastest, meter.speed))
      call.noteCounted(route, meter.usage)
    }
    const fault = 'failure' in result ? result.failure.fault : undefined
    const settlement = meter.settlement(result, route.model, { parcel, inputTokens, fastest })
    if (settlement.cost > call.holdFor(route)) {
      this.memory.overruns.set(route.key, settlement.cost)
      this.#api.log.warn({ route: route.key }, 'a request cost more than its configured prices allow')
    }
    await this.#holds.settle({ id, fault, ...settlement })
    return { result, cost: settlement.cost }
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
    const call = new Call({ ...order, signal: this.#api.stopping }, this.memory, failing.arrivedAt)
    call.journey.isOwedTurn = true
    const sounding = this.tryOnce(call)
      .then(({ result }) => {
        // A provider that finds fault with it is at work too.
        if ('failure' in result && isRequestsOwn(result.failure.fault))
          this.memory.servedAt.set(route.key, this.#api.store.board.now())
      })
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

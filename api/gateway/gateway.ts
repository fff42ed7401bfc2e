import { type Route, speaking, speakingWell } from '../../shared/config/routes.ts'
import type { Ending, PlainConversation, WireName } from '../../shared/contracts/wires.ts'
import { listFormats } from '../../shared/lanes/formats.ts'
import { pause } from '../../shared/runtime/timing.ts'
import type { ApiContext } from '../http/context.ts'
import { Call, type Listener, type Order } from './call.ts'
import { allowedRoutes, type Caller, routesOf } from './caller.ts'
import { Courier } from './courier.ts'
import { Funds } from './funds.ts'
import { LaneError } from './journey.ts'
import { type Arrival, Outbound } from './outbound.ts'
import { isLooping, makeWay, readOutlook, stopLoop } from './turn-away.ts'
import type { Chunk } from './wires/wire.ts'

export interface Served {
  lane: string
  ending: Ending
  /** What the listener has not had: a whole reply, or the end of a stream with all its tool calls. */
  rest: Chunk[]
}

/** Somebody is watching a chat reply, so it gets this many tries. One that may be billed counts as three. */
const REPLY_PATIENCE = 9
const ASK_FOR_FUNDS_EVERY_MS = 500

/** Carries every model request, and moves on from the tries that fail. */
export class Gateway {
  readonly #api: ApiContext
  readonly #courier: Courier
  readonly #funds: Funds

  /** `keys` has each lane's provider key by the lane's name. */
  constructor(api: ApiContext, keys: ReadonlyMap<string, string>) {
    this.#api = api
    this.#courier = new Courier(api, keys)
    this.#funds = new Funds(api)
  }

  start(): Promise<void> {
    return this.#courier.start()
  }

  stop(): Promise<void> {
    return this.#courier.stop()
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
    const routes = caller.changesFormat ? await this.#routesOfLease(caller, all, wire) : speaking(all, wire)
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
    const { memory } = this.#courier
    const call = new Call(order, memory, board.now())
    for (let patience = REPLY_PATIENCE; ; ) {
      order.listener.onHeld?.()
      await this.#awaitFunds(call)
      const { route, result, meter, cost } = await this.#courier.tryOnce(call)
      this.#funds.noteSpent(cost)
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
      if (result.failure.fault !== 'throttled') patience -= result.outcome === 'broken' ? 3 : 1
      if (order.caller.reply && patience <= 0) throw new LaneError(route, result)
      // A provider does not say which seal it refuses. The conversation can go on without any.
      const { seals } = call.parcelFor(route)
      if (result.refusesSeals && seals.length > 0 && !call.hasBegun) {
        call.acquaintance.noteRefusedSeals(route, seals)
        call.journey.isOwedTurn = true
        continue
      }
      if (call.hasBegun || result.failure.fault === 'bad_request') throw new LaneError(route, result)
      call.journey.fail(route, result, board.now(), memory.servedAt.get(route.key) ?? 0)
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
}

import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { keepOutages, readOutages } from '../../db/ledger/outages.ts'
import { countRequestsToday } from '../../db/ledger/read-usage.ts'
import { routesOn } from '../../shared/config/routes.ts'
import { type Board, DEAD_AFTER_MS, HEARTBEAT_MS, type Load, laneKey } from '../../shared/lanes/board.ts'
import type { Ticket } from '../../shared/lanes/budget.ts'
import { type Answer, grant, type Waiter } from '../../shared/lanes/grant.ts'
import { type KeptOutages, listKept, recount, reopen, type Settings } from '../../shared/lanes/restart.ts'
import { sha256 } from '../../shared/runtime/digest.ts'
import { warnOf } from '../../shared/runtime/log.ts'
import type { ApiContext } from '../http/context.ts'
import { FairQueue } from './fair-queue.ts'
import { learn, type Observation } from './learn.ts'
import { Pump } from './pump.ts'

/** Renews an API instance's entry, and frees what dead ones had under way. */
export function announce(board: Board, instance: string, entry: Board['instances'][string]): void {
  board.instances[instance] = entry
  for (const [id, { seenAt }] of Object.entries(board.instances)) {
    if (seenAt < entry.seenAt - DEAD_AFTER_MS) delete board.instances[id]
  }
}

interface Want extends Omit<Waiter, 'turn'> {
  line: string
  /** It has had its turn, and lost it through no fault of its own. */
  isFirst: boolean
}

type Queued = Want & Waiter & { answer(answer: Answer): void }

/** While nobody waits, reports can go to Redis together with the next request. */
const REPORT_WITHIN_MS = 25

/** This instance's share of the lanes: its queue, and its passes over the board. */
export class Lanes {
  readonly #api: ApiContext
  readonly #instance = randomUUID()
  readonly #queue = new FairQueue<Queued>()
  readonly #inFlight = new Map<string, number>()
  readonly #pump: Pump
  readonly #settings: Settings
  readonly #keeping: Pump
  #outages: KeptOutages = {}
  #reports: [Ticket, Observation][] = []
  #loads: Record<string, Load> = {}

  constructor(api: ApiContext, keys: ReadonlyMap<string, string>) {
    this.#api = api
    this.#settings = new Map(
      api.config.lanes.flatMap((lane) => {
        const digest = sha256(JSON.stringify([keys.get(lane.name), lane.baseUrl, lane.limits]))
        return routesOn(lane).map((route) => [route, digest] as const)
      }),
    )
    this.#keeping = new Pump(() => this.#keep(), warnOf(api.log, "the lanes' outages could not be stored"))
    this.#pump = new Pump(() => this.#pass(), warnOf(api.log, 'the lanes could not be shared out'))
  }

  async start(): Promise<void> {
    const { store, config } = this.#api
    const counts = new Map<string, number>()
    for (const { name, limits } of config.lanes) {
      if (limits?.requestsPerDay) {
        counts.set(name, await countRequestsToday(store.db, name, store.board.now()))
      }
    }
    this.#outages = await readOutages(store.db)
    await store.board.update((board, now) => {
      reopen(board, this.#settings, this.#outages, now)
      for (const [name, count] of counts) recount(board, name, count, now)
    })
    this.#pump.run()
  }

  /** Waits for a route with room, for as long as one may come. Each ticket must be reported on. */
  acquire(want: Want, signal: AbortSignal): Promise<Answer> {
    signal.throwIfAborted()
    return new Promise((resolve, reject) => {
      const leave = () => {
        this.#queue.remove(queued)
        this.#pump.run()
        reject(signal.reason)
      }
      const answer = (given: Answer) => {
        signal.removeEventListener('abort', leave)
        resolve(given)
      }
      const queued = { ...want, turn: 0, answer }
      signal.addEventListener('abort', leave)
      this.#queue.add(queued, this.#api.store.board.now(), want.isFirst)
      this.#pump.run()
    })
  }

  report(ticket: Ticket, report: Observation): void {
    this.#reports.push([ticket, report])
    if (report.kind !== 'accepted') this.#count(ticket, -1)
    this.#pump.run(this.#queue.isEmpty && report.kind !== 'failed' ? REPORT_WITHIN_MS : 0)
  }

  async stop(): Promise<void> {
    await this.#pump.stop()
    await this.#keeping.stop()
    await this.#api.store.board.update((board) => delete board.instances[this.#instance])
  }

  async #keep(): Promise<void> {
    await keepOutages(this.#api.store.db, this.#outages).catch((error) => {
      this.#keeping.run(HEARTBEAT_MS)
      throw error
    })
  }

  #count({ route }: Ticket, by: number): void {
    this.#inFlight.set(route.lane.name, (this.#inFlight.get(route.lane.name) ?? 0) + by)
  }

  async #pass(): Promise<void> {
    this.#pump.run(HEARTBEAT_MS)
    const { board: shared } = this.#api.store
    const reports = this.#reports
    this.#reports = []
    const { answers, wakeAt, loads, outages } = await shared.update((board, now) =>
      this.#decide(board, reports, now),
    )
    this.#loads = loads
    if (!isDeepStrictEqual(outages, this.#outages)) {
      this.#outages = outages
      this.#keeping.run()
    }
    for (const [queued, answer] of answers) {
      const isStillThere = this.#queue.remove(queued, shared.now())
      if (answer.kind === 'go') this.#count(answer.ticket, 1)
      if (isStillThere) queued.answer(answer)
      else if (answer.kind === 'go') this.report(answer.ticket, { kind: 'unused' })
    }
    this.#pump.run(Math.min(HEARTBEAT_MS, wakeAt - shared.now()))
  }

  /** It may run more than once for one pass, so it changes nothing but the board. */
  #decide(board: Board, reports: [Ticket, Observation][], now: number) {
    const { config } = this.#api
    const patienceMs = config.recovery.laneWaitSeconds * 1000
    for (const [ticket, report] of reports) {
      learn(board, ticket, report, { now, patienceMs, random: Math.random() })
    }

    const waiters = this.#queue.inOrder(now)
    const pass = { now, patienceMs, instance: this.#instance, inFlight: this.#inFlight }
    const { answers, wakeAt, claims, inFlight } = grant(board, waiters, pass)
    const left = waiters.filter((waiter) => !answers.has(waiter))
    const loads: Record<string, Load> = {}
    for (const lane of config.lanes) {
      const key = laneKey(lane.name)
      // One that backs off after its own failure does not wait for the lane.
      const waiting = left.filter(({ routes, notBefore }) =>
        routes.some((route) => route.lane === lane && (notBefore.get(route.key) ?? 0) <= now),
      ).length
      const queuedSince = waiting > 0 ? (this.#loads[key]?.queuedSince ?? now) : null
      loads[key] = { inFlight: inFlight.get(lane.name) ?? 0, waiting, queuedSince }
    }
    announce(board, this.#instance, { seenAt: now, loads, claims })
    return { answers, wakeAt, loads, outages: listKept(board, this.#settings) }
  }
}

import { randomUUID } from 'node:crypto'
import { countRequestsToday } from '../../db/ledger/read-usage.ts'
import {
  type Board,
  DEAD_AFTER_MS,
  HEARTBEAT_MS,
  type Load,
  laneKey,
  laneOf,
} from '../../shared/lanes/board.ts'
import type { Ticket } from '../../shared/lanes/budget.ts'
import { sentToday } from '../../shared/lanes/budget.ts'
import { type Answer, grant, type Waiter } from '../../shared/lanes/grant.ts'
import { warnOf } from '../../shared/runtime/log.ts'
import { utcDate } from '../../shared/units/calendar.ts'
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

/**
 * An instance that starts may have a new key, address or cap, so each lane that is out gets a probe. `counts` has the
 * ledger's requests of today, by lane, which Redis may have lost.
 */
export function reopen(board: Board, counts: ReadonlyMap<string, number>, now: number): void {
  for (const { trouble } of Object.values(board.routes)) {
    if (trouble?.isOut) trouble.until = Math.min(trouble.until, now)
  }
  for (const [name, count] of counts) {
    const lane = laneOf(board, name)
    lane.day = { date: utcDate(now), requests: Math.max(count, sentToday(lane, now)) }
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
  #reports: [Ticket, Observation][] = []
  #loads: Record<string, Load> = {}

  constructor(api: ApiContext) {
    this.#api = api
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
    await store.board.update((board, now) => reopen(board, counts, now))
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
    await this.#api.store.board.update((board) => delete board.instances[this.#instance])
  }

  #count({ route }: Ticket, by: number): void {
    this.#inFlight.set(route.lane.name, (this.#inFlight.get(route.lane.name) ?? 0) + by)
  }

  async #pass(): Promise<void> {
    this.#pump.run(HEARTBEAT_MS)
    const { board: shared } = this.#api.store
    const reports = this.#reports
    this.#reports = []
    const { answers, wakeAt, loads } = await shared.update((board, now) => this.#decide(board, reports, now))
    this.#loads = loads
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
      const waiting = left.filter(({ routes }) => routes.some((route) => route.lane === lane)).length
      const queuedSince = waiting > 0 ? (this.#loads[key]?.queuedSince ?? now) : null
      loads[key] = { inFlight: inFlight.get(lane.name) ?? 0, waiting, queuedSince }
    }
    announce(board, this.#instance, { seenAt: now, loads, claims })
    return { answers, wakeAt, loads }
  }
}

import { type Claim, type HoldAnswer, hold, type NewRequest, openDay } from '../../db/ledger/holds.ts'
import { RENEW_MS, renewHolds, type Settlement, settle } from '../../db/ledger/settle.ts'
import { utcDate } from '../../shared/calendar.ts'
import { warnOf } from '../../shared/log.ts'
import { toNanos } from '../../shared/money.ts'
import { Pump } from '../../shared/pump.ts'
import { every, type Stoppable, unlessAborted } from '../../shared/timing.ts'
import type { ApiContext } from '../api-context.ts'
import type { Caller } from './caller.ts'

/** A request's place in the line for money. It keeps it while it goes back to the lanes for a fresh ticket. */
export interface Place extends Claim {
  asker?: { resolve(answer: HoldAnswer): void; reject(error: unknown): void }
}

/** What other instances settle is not announced, so it is looked for this often. */
const LOOK_AGAIN_MS = 100
/** A reply is not kept from its caller for longer than this because Postgres is away. */
const SETTLE_PATIENCE_MS = 2000

export const placeFor = ({ accountId, capAccountId, lease }: Caller): Place => ({
  accountId,
  capAccountId,
  leaseId: lease?.id,
  amount: 0,
  request: undefined,
})

/** The money that this API instance has on hold. Whatever is asked for during one write goes into the next. */
export class Holds {
  readonly #api: ApiContext
  readonly #line = new Set<Place>()
  readonly #open = new Set<string>()
  /** Each settlement that is not stored yet, and the function that tells its request that it is. */
  readonly #unstored = new Map<Settlement, () => void>()
  readonly #holding: Pump
  readonly #settling: Pump
  readonly #renewing: Stoppable
  #openedDay = ''

  constructor(api: ApiContext) {
    const { log, store } = api
    this.#api = api
    this.#holding = new Pump(() => this.#holdAll(), warnOf(log, 'money could not be held'))
    this.#settling = new Pump(() => this.#settleAll(), warnOf(log, 'requests could not be settled yet'))
    const renew = () => renewHolds(store.db, [...this.#open])
    this.#renewing = every(RENEW_MS, renew, warnOf(log, 'holds could not be renewed'))
  }

  /** When the answer is `fits`, the amount is durably held and the request must be settled. */
  take(place: Place, request: NewRequest, amount: number): Promise<HoldAnswer> {
    return this.#ask(Object.assign(place, { request, amount }))
  }

  /** Resolves when other requests' holds no longer keep this one out. */
  async waitForRoom(place: Place, signal: AbortSignal): Promise<void> {
    await unlessAborted(this.#ask(place), signal)
  }

  leave(place: Place): void {
    this.#line.delete(place)
  }

  settle(settlement: Settlement): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, SETTLE_PATIENCE_MS)
      this.#unstored.set(settlement, () => {
        clearTimeout(timer)
        resolve()
      })
      this.#settling.run()
    })
  }

  async stop(): Promise<void> {
    await Promise.all([this.#holding.stop(), this.#settling.stop(), this.#renewing.stop()])
  }

  #ask(place: Place): Promise<HoldAnswer> {
    return new Promise((resolve, reject) => {
      place.asker = { resolve, reject }
      this.#line.add(place)
      this.#holding.run()
    })
  }

  async #holdAll(): Promise<void> {
    const asked = [...this.#line].map((place) => ({ ...place, place }))
    if (!asked.some(({ asker }) => asker)) return
    const answers = await this.#write(asked).catch((error) => {
      for (const { asker } of asked) asker?.reject(error)
      throw error
    })
    for (const [index, { place, request, asker }] of asked.entries()) {
      const answer = answers[index]
      if (!asker || !answer) continue
      if (!request && answer.kind === 'wait') {
        this.#holding.run(LOOK_AGAIN_MS)
        continue
      }
      Object.assign(place, { request: undefined, asker: undefined })
      if (request && answer.kind !== 'wait') this.#line.delete(place)
      if (request && answer.kind === 'fits') this.#open.add(request.id)
      asker.resolve(answer)
    }
  }

  async #write(claims: readonly Claim[]): Promise<HoldAnswer[]> {
    const { store, config } = this.#api
    const day = { id: utcDate(Date.now()), ceiling: toNanos(config.budgets.dailyCostUsd) }
    if (day.id !== this.#openedDay) await openDay(store.db, day)
    this.#openedDay = day.id
    return hold(store.holdsDb, claims, day)
  }

  async #settleAll(): Promise<void> {
    const batch = new Map(this.#unstored)
    await settle(this.#api.store.holdsDb, [...batch.keys()]).catch((error) => {
      this.#settling.run(1000)
      throw error
    })
    for (const [settlement, onStored] of batch) {
      this.#unstored.delete(settlement)
      this.#open.delete(settlement.id)
      onStored()
    }
    if (this.#line.size > 0) this.#holding.run()
  }
}

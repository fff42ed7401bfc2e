import { type Claim, type HoldAnswer, hold, type NewRequest, openDay } from '../../db/ledger/holds.ts'
import { RENEW_MS, renewHolds, type Settlement, settle } from '../../db/ledger/settle.ts'
import { warnOf } from '../../shared/runtime/log.ts'
import { every, type Stoppable, unlessAborted } from '../../shared/runtime/timing.ts'
import { utcDate } from '../../shared/units/calendar.ts'
import { toNanos } from '../../shared/units/money.ts'
import type { ApiContext } from '../http/context.ts'
import type { Caller } from './caller.ts'
import { Pump } from './pump.ts'

/** A request's spot in the line for money. It keeps it while it goes back to the lanes for a fresh ticket. */
export interface Spot extends Claim {
  asker?: { resolve(answer: HoldAnswer): void; reject(error: unknown): void }
}

/** What other instances settle is not announced, so it is looked for this often. */
const LOOK_AGAIN_MS = 100
/** A reply is not kept from its caller for longer than this because Postgres is away. */
const SETTLE_PATIENCE_MS = 2000

export const spotFor = ({ accountId, capAccountId, lease }: Caller): Spot => ({
  accountId,
  capAccountId,
  leaseId: lease?.id,
  amount: 0,
  request: undefined,
})

/** The money that this API instance has on hold. Whatever is asked for during one write goes into the next. */
export class Holds {
  readonly #api: ApiContext
  readonly #line = new Set<Spot>()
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
  take(spot: Spot, request: NewRequest, amount: number): Promise<HoldAnswer> {
    return this.#ask(Object.assign(spot, { request, amount }))
  }

  /** Resolves when other requests' holds no longer keep this one out. */
  async waitForMoney(spot: Spot, signal: AbortSignal): Promise<void> {
    await unlessAborted(this.#ask(spot), signal)
  }

  leave(spot: Spot): void {
    this.#line.delete(spot)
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

  #ask(spot: Spot): Promise<HoldAnswer> {
    return new Promise((resolve, reject) => {
      spot.asker = { resolve, reject }
      this.#line.add(spot)
      this.#holding.run()
    })
  }

  async #holdAll(): Promise<void> {
    const asked = [...this.#line].map((spot) => ({ ...spot, spot }))
    if (!asked.some(({ asker }) => asker)) return
    const answers = await this.#write(asked).catch((error) => {
      for (const { asker } of asked) asker?.reject(error)
      throw error
    })
    for (const [index, { spot, request, asker }] of asked.entries()) {
      const answer = answers[index]
      if (!asker || !answer) continue
      if (!request && answer.kind === 'wait') {
        this.#holding.run(LOOK_AGAIN_MS)
        continue
      }
      Object.assign(spot, { request: undefined, asker: undefined })
      if (request && answer.kind !== 'wait') this.#line.delete(spot)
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

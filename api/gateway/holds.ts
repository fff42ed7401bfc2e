import { change } from '../../db/change.ts'
import { askToStop, getLease } from '../../db/leases/leases.ts'
import { hold, RENEW_MS, renewHolds, type Settlement, settle } from '../../db/ledger/holds.ts'
import { OxfleetError } from '../../shared/errors.ts'
import { warnOf } from '../../shared/log.ts'
import { toNanos } from '../../shared/money.ts'
import { atMost, backoffMs, every, pause, type Stoppable } from '../../shared/timing.ts'
import type { ApiContext } from '../api-context.ts'
import type { Caller } from './caller.ts'

/** How long a harness that has met a ceiling is kept waiting, so that its host stops it before it sees an error. */
const STOP_MS = 15_000

/** The money that this API instance has on hold. */
export class Holds {
  readonly #api: ApiContext
  /** Each open request, with its settlement once that is known but not yet stored. */
  readonly #open = new Map<string, Settlement | undefined>()
  readonly #upkeep: Stoppable

  constructor(api: ApiContext) {
    this.#api = api
    this.#upkeep = every(RENEW_MS, () => this.#keepUp(), warnOf(api.log, 'holds could not be renewed'))
  }

  /** Resolves once the request's worst case is durably held. Throws `cost_ceiling` when it never can be. */
  async take(caller: Caller, request: Parameters<typeof hold>[1], signal: AbortSignal): Promise<void> {
    const { store, config } = this.#api
    const limits = { accountId: caller.accountId, dailyCeiling: toNanos(config.budgets.dailyCostUsd) }
    for (let tries = 0; ; tries++) {
      signal.throwIfAborted()
      const answer = await hold(store.db, request, { ...limits, now: new Date() })
      if (answer.kind === 'held') return void this.#open.set(request.id, undefined)
      if (answer.kind === 'ceiling') return this.#refuse(caller, answer.isDaily, signal)
      await pause(backoffMs(tries, 20, 500), signal)
    }
  }

  /** A reply is not kept from its caller because Postgres is away: the settlement is stored when it is back. */
  async settle(id: string, settlement: Settlement): Promise<void> {
    this.#open.set(id, settlement)
    await atMost(
      2000,
      this.#store(id, settlement).catch(warnOf(this.#api.log, 'a request could not be settled yet')),
    )
  }

  stop(): Promise<void> {
    return this.#upkeep.stop()
  }

  async #store(id: string, settlement: Settlement): Promise<void> {
    await settle(this.#api.store.db, id, settlement)
    this.#open.delete(id)
  }

  async #keepUp(): Promise<void> {
    await renewHolds(this.#api.store.db, [...this.#open.keys()])
    for (const [id, settlement] of this.#open) if (settlement) await this.#store(id, settlement)
  }

  async #refuse({ lease }: Caller, isDaily: boolean, signal: AbortSignal): Promise<never> {
    if (lease) {
      await change(this.#api.store, [lease.conversationId], async (change) =>
        askToStop(change, await getLease(change.tx, lease.id), 'cost_ceiling'),
      )
      await pause(STOP_MS, signal)
    }
    // No figures: OpenCode retries any error whose text holds a number such as 429 or 500.
    const ceiling = isDaily
      ? "the fleet's ceiling for today (budgets.dailyCostUsd)"
      : "the dispatch's cost ceiling"
    throw new OxfleetError('cost_ceiling', `This request could pass ${ceiling}.`, { status: 402 })
  }
}

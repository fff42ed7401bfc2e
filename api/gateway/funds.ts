import { readSpending } from '../../db/ledger/read-spending.ts'
import { findUnfunded, leftOf } from '../../shared/money/spending.ts'
import { inBatches } from '../../shared/runtime/turns.ts'
import type { ApiContext } from '../http/context.ts'

/** A ruling stands for this long, and until this share of what was left has gone. */
const STANDS_MS = 1000
const STANDS_SHARE = 0.02

/** Which of the running children get the money that is left. */
export class Funds {
  readonly #rule: () => Promise<unknown>
  #ruling = { unfunded: new Set<string>(), until: 0, slack: 0 }

  constructor({ store, config }: ApiContext) {
    const together = inBatches(async () => {
      const spending = await readSpending(store.db, config, Date.now())
      const shared = [...spending.accounts, spending.day].filter((account) => leftOf(account) > 0)
      const slack = STANDS_SHARE * Math.min(...shared.map(leftOf))
      this.#ruling = { unfunded: findUnfunded(spending), until: Date.now() + STANDS_MS, slack }
    })
    this.#rule = () => together('fleet', undefined)
  }

  noteSpent(cost: number): void {
    this.#ruling.slack -= cost
  }

  /** Nobody is turned away by an old ruling. */
  async isFunded(childId: string): Promise<boolean> {
    const { unfunded, until, slack } = this.#ruling
    if (until < Date.now() || slack < 0 || unfunded.has(childId)) await this.#rule()
    return !this.#ruling.unfunded.has(childId)
  }
}

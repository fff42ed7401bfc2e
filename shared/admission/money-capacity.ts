import type { Config } from '../config/schema.ts'
import { type Blocker, blockedBy } from '../contracts/receipts.ts'
import { finishingFirst } from '../lifecycle/blockers.ts'
import { kindOf } from '../money/forecast.ts'
import type { Purse, Spender } from '../money/purse.ts'
import {
  type Account,
  begunUnder,
  isWatchAccount,
  leftOf,
  openPurse,
  type Refusal,
  type Spending,
} from '../money/spending.ts'
import { nextMidnight } from '../units/calendar.ts'
import { formatUsd, toUsd } from '../units/money.ts'
import type { AdmissionSnapshot, OpenDispatch, WaitingChild } from './snapshot.ts'

/** When this many children were refused their very first request, no more of their kind are started to find that out. */
const ENOUGH_REFUSALS = 10

interface Ceiling {
  account: Account
  purse: Purse
  /** The children for whose next request it still has no room, the smallest request first. */
  refused: (Spender & { refusal: Refusal })[]
  /** The most that a child has spent which is being stopped for others. */
  makingWay: number
}

/** What the ceilings have to say about starting a child, as one pass of admission starts more. */
export class MoneyCapacity {
  readonly #snapshot: AdmissionSnapshot
  readonly #config: Config
  readonly #now: Date
  readonly #begun: ReadonlyMap<string, Spending['begun'][number]>
  readonly #ceilings = new Map<string, Ceiling>()

  constructor(snapshot: AdmissionSnapshot, config: Config, now: Date) {
    this.#snapshot = snapshot
    this.#config = config
    this.#now = now
    this.#begun = new Map(snapshot.spending.begun.map((spender) => [spender.id, spender]))
  }

  spentBy({ id }: WaitingChild): number {
    return this.#begun.get(id)?.spent ?? 0
  }

  find(dispatch: OpenDispatch, child: WaitingChild): Blocker | undefined {
    const spender = this.#toSpender(dispatch, child)
    const ceilings = this.#over(dispatch)
    for (const ceiling of ceilings) {
      const own = ceiling.refused.find(({ id }) => id === child.id)
      const alike = ceiling.refused.filter(({ kind, spent }) => kind === spender.kind && spent === 0)
      const like = spender.spent === 0 && alike.length >= ENOUGH_REFUSALS ? alike[0] : undefined
      if (own) return this.#describe(ceiling, own.refusal, 'the next request may cost')
      if (like)
        return this.#describe(ceiling, like.refusal, 'the first requests of tasks like it were held at')
    }
    for (const ceiling of ceilings) {
      // One that is still saving its work may be nearer its end, and must not lose its turn.
      if (ceiling.makingWay > spender.spent && ceiling.purse.needOf(spender) > 0)
        return finishingFirst(ceiling.account.id, this.#isDay(ceiling))
      if (ceiling.purse.covers(spender)) continue
      if (ceiling.purse.isAtWork) return finishingFirst(ceiling.account.id, this.#isDay(ceiling))
      // A guess may be too high, so one child at a time goes on until the money has really run out.
      const amount = ceiling.purse.needOf(spender)
      const { until } = ceiling.refused.find(({ spent }) => spent > 0)?.refusal ?? {}
      if (until !== undefined && amount > ceiling.purse.left)
        return this.#describe(ceiling, { amount, until }, 'this task probably needs another')
    }
    return undefined
  }

  take(dispatch: OpenDispatch, child: WaitingChild): void {
    for (const { purse } of this.#over(dispatch)) purse.start(this.#toSpender(dispatch, child))
  }

  #toSpender({ repository, account }: OpenDispatch, child: WaitingChild): Spender {
    return (
      this.#begun.get(child.id) ?? {
        ...{ id: child.id, priority: child.priority, accountId: account.id },
        ...{ spent: 0, isAwaited: false, isRunning: false },
        kind: kindOf(this.#config, repository, child),
      }
    )
  }

  #over({ account }: OpenDispatch): Ceiling[] {
    const { spending } = this.#snapshot
    return [account, spending.day].map((account) => {
      const ceiling = this.#ceilings.get(account.id) ?? {
        account,
        purse: openPurse(spending, account),
        makingWay: Math.max(
          0,
          ...begunUnder(spending, account).map(({ isMakingWay, spent }) => (isMakingWay ? spent : 0)),
        ),
        refused: begunUnder(spending, account)
          .flatMap(({ refusal, ...spender }) => {
            const stands = refusal && refusal.amount > leftOf(account)
            return stands && !(refusal.until && refusal.until <= this.#now) ? { ...spender, refusal } : []
          })
          .sort((a, b) => a.refusal.amount - b.refusal.amount),
      }
      this.#ceilings.set(account.id, ceiling)
      return ceiling
    })
  }

  #isDay({ account }: Ceiling): boolean {
    return account === this.#snapshot.spending.day
  }

  #describe(ceiling: Ceiling, { amount, until }: Refusal, what: string): Blocker {
    const { account } = ceiling
    const isDay = this.#isDay(ceiling)
    const isWatch = isWatchAccount(account)
    const fitsTomorrow = (isDay || isWatch) && amount <= account.ceiling
    const [limit, used, needed] = [
      toUsd(account.ceiling),
      toUsd(account.spent + account.reserved),
      toUsd(amount),
    ]
    const setting = isDay ? 'budgets.dailyCostUsd' : 'daily ceiling for its watch'
    const wayOut = fitsTomorrow
      ? `Work goes on at midnight UTC, or with a higher ${setting}.`
      : `Raise ${isDay ? setting : isWatch ? `the ${setting}` : "the dispatch's cost ceiling"} to go on.`
    const message = [
      `${formatUsd(used)} of ${formatUsd(limit)} is spent${account.reserved > 0 ? ' or held for machines' : ''}, and ${what} ${formatUsd(needed)}.`,
      until
        ? 'A cheaper lane is out, and work goes on when it is back.'
        : this.#describeShortfall(ceiling) + wayOut,
    ].join(' ')
    const retryAt = until ?? (fitsTomorrow ? new Date(nextMidnight(this.#now.getTime())) : undefined)
    return blockedBy('cost_ceiling', message, {
      ...{ limit, used, needed, scope: account.id, retryAt: retryAt?.toISOString() ?? null },
      resource: isDay ? 'daily_cost' : 'dispatch_cost',
    })
  }

  /** The last request needs room for its hold too. Nothing is said while nothing has been spent to go by. */
  #describeShortfall({ purse: { need, left }, refused }: Ceiling): string {
    const more = need + (refused.at(-1)?.refusal.amount ?? 0) - left
    return need > 0 ? `To finish, it needs about ${formatUsd(toUsd(more))} more, by estimate. ` : ''
  }
}

import type { PastCost } from './forecast.ts'
import { Purse, type Spender, type Unbegun } from './purse.ts'

/** In nano-dollars. */
export interface Account extends Record<'ceiling' | 'spent' | 'reserved', number> {
  id: string
}

/** A request for which a ceiling had no room, and when a cheaper lane that is out may be back. */
export interface Refusal {
  amount: number
  until: Date | null
}

/** Where the fleet's money stands. */
export interface Spending {
  day: Account
  /** Those of the children in `begun`. */
  accounts: Account[]
  /** One that `isMakingWay` has been stopped for others, and is not back in line yet. */
  begun: (Spender & { refusal: Refusal | null; isMakingWay: boolean })[]
  /** They are counted only once something has been spent on the others. */
  unbegun: Unbegun[]
  past: PastCost[]
}

export const leftOf = ({ ceiling, spent, reserved }: Account): number => ceiling - spent - reserved

export const begunUnder = ({ day, begun }: Spending, account: Account): Spending['begun'] =>
  account === day ? begun : begun.filter(({ accountId }) => accountId === account.id)

export function openPurse(spending: Spending, account: Account): Purse {
  const unbegun = spending.unbegun.filter(
    ({ accountId }) => account === spending.day || accountId === account.id,
  )
  return new Purse(leftOf(account), begunUnder(spending, account), spending.past, unbegun)
}

/** The ids of the running children that must make way for others, under their dispatch's ceiling or the day's. */
export function findUnfunded(spending: Spending): Set<string> {
  const under = (spending: Spending, account: Account) =>
    openPurse(spending, account)
      .listUnfunded()
      .map(({ id }) => id)
  const own = new Set(spending.accounts.flatMap((account) => under(spending, account)))
  const begun = spending.begun.map((each) => (own.has(each.id) ? { ...each, isRunning: false } : each))
  return new Set([...own, ...under({ ...spending, begun }, spending.day)])
}

/** A watch has an account for each UTC day. */
export const watchAccount = (watchId: string, day: string): string => `watch ${watchId} ${day}`
export const isWatchAccount = ({ id }: Account): boolean => id.startsWith('watch ')

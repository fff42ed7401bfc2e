import type { Config } from '../config/schema.ts'
import { type Blocker, blockedBy } from '../contracts/receipts.ts'
import { nextMidnight, utcDate } from '../units/calendar.ts'
import { formatUsd, toNanos, toUsd } from '../units/money.ts'
import type { Account } from './snapshot.ts'

/** The ceiling that still has no room for the request of a dispatch that the gateway last refused. */
export function findSpentCeiling(
  own: Account,
  today: Account | undefined,
  config: Config,
  now: Date,
): Blocker | undefined {
  const { refused, refusedUntil } = own
  if (refused === 0 || (refusedUntil && refusedUntil <= now)) return undefined
  const lapsesAt = refusedUntil?.toISOString() ?? null
  const midnight = new Date(nextMidnight(now.getTime())).toISOString()
  const day = {
    id: utcDate(now.getTime()),
    spent: (today?.spent ?? 0) + (today?.reserved ?? 0),
    ceiling: toNanos(config.budgets.dailyCostUsd),
  }

  function check(account: typeof day, resource: string, advice: string, retryAt: string | null) {
    if (account.spent + refused <= account.ceiling) return undefined
    const [limit, used, needed] = [toUsd(account.ceiling), toUsd(account.spent), toUsd(refused)]
    const message = [
      `${formatUsd(used)} of ${formatUsd(limit)} is spent${own.reserved > 0 ? ' or held for VMs' : ''}, and the next request may cost ${formatUsd(needed)}.`,
      lapsesAt ? 'A cheaper lane is out, and work goes on when it is back.' : advice,
    ].join(' ')
    return blockedBy('cost_ceiling', message, { resource, scope: account.id, limit, used, needed, retryAt })
  }

  const fitsNoDay = refused > day.ceiling
  return (
    check(
      { ...own, spent: own.spent + own.reserved },
      'dispatch_cost',
      "Raise the dispatch's cost ceiling to go on.",
      lapsesAt,
    ) ??
    check(
      day,
      'daily_cost',
      fitsNoDay
        ? 'Raise budgets.dailyCostUsd to go on.'
        : 'Work goes on at midnight UTC, or with a higher budgets.dailyCostUsd.',
      lapsesAt ?? (fitsNoDay ? null : midnight),
    )
  )
}

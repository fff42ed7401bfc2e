import type { AccountRow } from '../../db/schema/index.ts'
import type { Config } from '../../shared/config/schema.ts'
import { type Blocker, blockedBy } from '../../shared/contracts/receipts.ts'
import { formatUsd, toNanos, toUsd } from '../../shared/money.ts'
import { nextMidnight } from '../../shared/timing.ts'

/** The ceiling that still has no room for the request that the gateway last refused. */
export function findSpentCeiling(
  own: AccountRow,
  today: AccountRow | undefined,
  config: Config,
  now: Date,
): Blocker | undefined {
  const midnight = new Date(nextMidnight(now.getTime())).toISOString()
  const day = today && { ...today, ceiling: toNanos(config.budgets.dailyCostUsd) }
  return (
    check(own, 'dispatch_cost', "Raise the dispatch's costCeilingUsd to go on.", null) ??
    (day &&
      check(
        day,
        'daily_cost',
        'Work goes on at midnight UTC, or with a higher budgets.dailyCostUsd.',
        midnight,
      ))
  )
}

function check(
  account: AccountRow,
  resource: string,
  advice: string,
  retryAt: string | null,
): Blocker | undefined {
  if (account.refused === 0 || account.spent + account.refused <= account.ceiling) return undefined
  const [limit, used, needed] = [toUsd(account.ceiling), toUsd(account.spent), toUsd(account.refused)]
  const message = `${formatUsd(used)} of ${formatUsd(limit)} is spent, and the next request may cost ${formatUsd(needed)}. ${advice}`
  return blockedBy('cost_ceiling', message, { resource, scope: account.id, limit, used, needed, retryAt })
}

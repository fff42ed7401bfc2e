import { and, desc, eq, isNull, sql } from 'drizzle-orm'
import { locate } from '../../shared/config/repositories.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { WatchView } from '../../shared/contracts/watches.ts'
import { findRetryTime, type Round } from '../../shared/forges/watch-rules.ts'
import { watchAccount } from '../../shared/money/spending.ts'
import { hideUrlCredentials } from '../../shared/text/text.ts'
import { isWithin, utcDate } from '../../shared/units/calendar.ts'
import { toUsd } from '../../shared/units/money.ts'
import { backlogs, budgetAccounts, children, dispatches, type WatchRow, watches } from '../schema/index.ts'
import type { Db } from '../store/store.ts'

/** Enough for the longest wait. */
const ROUNDS = 11

/** A watch's last round, and those that have ended since it was started, newest first. */
export async function readRounds(db: Db, { id, startedAt }: WatchRow) {
  const rows = await db
    .select({
      ...{ id: dispatches.id, baseRef: dispatches.baseRef, baseCommit: dispatches.baseCommit },
      ...{ finishedAt: dispatches.finishedAt, status: backlogs.status },
      hasChildren: sql<boolean>`exists (select 1 from ${children} c where c.dispatch_id = ${dispatches.id})`,
    })
    .from(dispatches)
    .innerJoin(backlogs, eq(backlogs.dispatchId, dispatches.id))
    .where(and(eq(dispatches.watchId, id), isNull(dispatches.origin)))
    .orderBy(desc(dispatches.serial))
    .limit(ROUNDS)
  const rounds: Round[] = rows.map(({ status, ...row }) => ({
    ...row,
    isOpen: status.isOpen,
    error: status.error,
  }))
  return { last: rounds[0], ended: rounds.filter(({ finishedAt }) => finishedAt && finishedAt > startedAt) }
}

/** What a watch has spent today, and whether that leaves too little for its next request. */
export async function readWatchDay(db: Db, { id, ceiling }: WatchRow) {
  const accountId = watchAccount(id, utcDate(Date.now()))
  const [[today], blocked] = await Promise.all([
    db.select().from(budgetAccounts).where(eq(budgetAccounts.id, accountId)),
    db
      .select({ why: children.blockedBy })
      .from(dispatches)
      .innerJoin(children, eq(children.dispatchId, dispatches.id))
      .where(and(eq(dispatches.accountId, accountId), eq(children.state, 'quota-blocked'))),
  ])
  const spent = today?.spent ?? 0
  return {
    spent,
    isSpent: (spent > 0 && spent >= ceiling) || blocked.some(({ why }) => why?.code === 'cost_ceiling'),
  }
}

export async function describeWatch(db: Db, config: Config, watch: WatchRow): Promise<WatchView> {
  const { id, request, hours, isConfigured, by, stoppedAt, stoppedBy } = watch
  const now = Date.now()
  const [{ last, ended }, today] = await Promise.all([readRounds(db, watch), readWatchDay(db, watch)])
  const isWorking = last !== undefined && !last.finishedAt
  const due = findRetryTime(ended, 1000 * (locate(config, request.repository)?.forge.pollSeconds ?? 0))
  const retryAt = !stoppedAt && !isWorking && due && +due > now ? due : null
  const error = stoppedAt ? null : (watch.error ?? (retryAt && ended[0]?.error) ?? null)
  const idle = isWithin(hours, now) ? 'watching' : 'resting'
  return {
    ...{ id, hours, isConfigured, by, stoppedBy, error },
    repository: hideUrlCredentials(request.repository),
    labels: request.backlog?.labels ?? [],
    dailyCostUsd: toUsd(watch.ceiling),
    spentTodayUsd: toUsd(today.spent),
    isOutOfMoney: today.isSpent,
    state: stoppedAt ? 'stopped' : error ? 'troubled' : isWorking ? 'working' : idle,
    retryAt: retryAt?.toISOString() ?? null,
    dispatchId: last?.id ?? null,
  }
}

export async function listWatches(db: Db, config: Config): Promise<WatchView[]> {
  const rows = await db.select().from(watches).orderBy(watches.serial)
  return Promise.all(rows.map((row) => describeWatch(db, config, row)))
}

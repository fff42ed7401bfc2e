import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { and, eq, isNull, or } from 'drizzle-orm'
import { identify } from '../../shared/config/repositories.ts'
import type { Config } from '../../shared/config/schema.ts'
import { dispatchRequest } from '../../shared/contracts/dispatch-request.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import type { WatchRequest } from '../../shared/contracts/watches.ts'
import { notFound, OxfleetError } from '../../shared/errors/errors.ts'
import { watchAccount } from '../../shared/money/spending.ts'
import { utcDate } from '../../shared/units/calendar.ts'
import { toNanos, toUsd } from '../../shared/units/money.ts'
import { budgetAccounts, dispatches, type WatchRow, watches } from '../schema/index.ts'
import { type Change, takeTurn } from '../store/change.ts'
import { only, pick } from '../store/sql.ts'
import type { Db } from '../store/store.ts'
import { keepSync, requestSync } from '../sync-jobs/sync-jobs.ts'

export async function getWatch(db: Db, id: string): Promise<WatchRow> {
  const [row] = await db.select().from(watches).where(eq(watches.id, id))
  if (!row) throw notFound('watch', id)
  return row
}

export const isWatched = async (db: Db, forgeRepository: string): Promise<boolean> =>
  (await db.$count(watches, and(eq(watches.forgeRepository, forgeRepository), isNull(watches.stoppedAt)))) > 0

function toTerms(config: Config, { dispatch, dailyCostUsd, hours }: WatchRequest) {
  const forgeRepository = identify(config, dispatch.repository)
  const labels = [...new Set(dispatch.backlog?.labels.map((name) => name.toLowerCase()))].sort()
  return {
    key: JSON.stringify([forgeRepository, ...labels]),
    forgeRepository,
    request: dispatch,
    ceiling: toNanos(dailyCostUsd ?? config.budgets.dispatchCostUsd),
    hours: hours ?? null,
  }
}

/** A repository has one watch for each set of labels, so a second order replaces the first, and what it has spent today still counts. */
async function store(
  change: Change,
  terms: ReturnType<typeof toTerms>,
  isConfigured: boolean,
): Promise<string> {
  const set = { ...terms, isConfigured, by: change.by ?? 'config' }
  const { id } = only(
    await change.tx
      .insert(watches)
      .values({ id: randomUUID(), ...set })
      .onConflictDoUpdate({ target: watches.key, set })
      .returning({ id: watches.id }),
  )
  await startWatch(change, id)
  return id
}

export async function putWatch(change: Change, config: Config, request: WatchRequest): Promise<string> {
  const terms = toTerms(config, request)
  if ((await change.tx.$count(watches, and(eq(watches.key, terms.key), eq(watches.isConfigured, true)))) > 0)
    throw new OxfleetError(
      'watch_configured',
      "The server's config has a watch for these labels. Change it there.",
    )
  return store(change, terms, false)
}

/** Makes the config's watches those that are stored as such. One that was stopped stays so. */
export async function configureWatches(
  change: Change,
  config: Config,
  seal: (url: string) => string,
): Promise<void> {
  await takeTurn(change, 'watches')
  const known = await change.tx.select().from(watches).where(eq(watches.isConfigured, true))
  const wanted = config.repositories.flatMap(({ url, watch }) => {
    const dispatch =
      watch && dispatchRequest.parse({ repository: seal(url), backlog: { labels: watch.labels } })
    return dispatch ? toTerms(config, { ...watch, dispatch }) : []
  })
  const gistOf = (terms: (typeof wanted)[number]) => pick(terms, ['key', 'ceiling', 'hours'])
  const gone = new Set(known.filter(({ key }) => !wanted.some((terms) => terms.key === key)))
  for (const terms of wanted) {
    const isNew = (await change.tx.$count(watches, eq(watches.key, terms.key))) === 0
    // An entry with other labels is the same watch, and what it has spent today still counts.
    const row = isNew
      ? [...gone].find(({ forgeRepository }) => forgeRepository === terms.forgeRepository)
      : known.find(({ key }) => key === terms.key)
    if (!row) {
      await store(change, terms, true)
      continue
    }
    gone.delete(row)
    await change.tx.update(watches).set(terms).where(eq(watches.id, row.id))
    if (isDeepStrictEqual(gistOf(row), gistOf(terms))) continue
    await (row.stoppedAt ? requestSync(change, 'watches', row.id) : startWatch(change, row.id))
  }
  for (const { id } of gone) {
    await change.tx.update(watches).set({ isConfigured: false }).where(eq(watches.id, id))
    await stopWatch(change, id)
  }
}

export async function startWatch(change: Change, id: string): Promise<void> {
  await change.tx
    .update(watches)
    .set({ startedAt: change.now, stoppedAt: null, stoppedBy: null, error: null })
    .where(eq(watches.id, id))
  await requestSync(change, 'watches', id, { afresh: true })
}

/** It takes no more issues. Work that has begun goes on. */
export async function stopWatch({ tx, now, by }: Change, id: string): Promise<void> {
  await tx
    .update(watches)
    .set({ stoppedAt: now, stoppedBy: by })
    .where(and(eq(watches.id, id), isNull(watches.stoppedAt)))
}

export async function noteWatchError({ tx }: Change, id: string, error: Failure | null): Promise<void> {
  await tx.update(watches).set({ error }).where(eq(watches.id, id))
}

/** Gives the account on which a watch's work runs today. Its job moves what is still open to the next at midnight. */
export async function openWatchDay(change: Change, watchId: string): Promise<string> {
  const id = watchAccount(watchId, utcDate(+change.now))
  const { ceiling } = await getWatch(change.tx, watchId)
  await change.tx.insert(budgetAccounts).values({ id, ceiling }).onConflictDoNothing()
  await keepSync(change, 'watches', watchId)
  return id
}

/** A watch's dispatches that are open or on today's account, and whether each has that account and the watch's ceiling. */
export async function listSpenders(db: Db, { id, ceiling }: WatchRow, now: number) {
  const today = watchAccount(id, utcDate(now))
  const rows = await db
    .select({
      id: dispatches.id,
      conversationId: dispatches.conversationId,
      finishedAt: dispatches.finishedAt,
      account: budgetAccounts,
    })
    .from(dispatches)
    .innerJoin(budgetAccounts, eq(budgetAccounts.id, dispatches.accountId))
    .where(
      and(eq(dispatches.watchId, id), or(isNull(dispatches.finishedAt), eq(dispatches.accountId, today))),
    )
  return rows.map(({ account, ...row }) => ({
    ...row,
    isCurrent: account.id === today && account.ceiling === ceiling,
  }))
}

/** Puts them on today's account, with the watch's present ceiling. Their conversations must be locked. */
export async function moveToToday(
  change: Change,
  { id: watchId, ceiling }: WatchRow,
  spenders: Awaited<ReturnType<typeof listSpenders>>,
) {
  const { tx } = change
  const accountId = watchAccount(watchId, utcDate(+change.now))
  await tx
    .insert(budgetAccounts)
    .values({ id: accountId, ceiling })
    .onConflictDoUpdate({ target: budgetAccounts.id, set: { ceiling } })
  for (const { id, conversationId } of spenders) {
    await tx.update(dispatches).set({ accountId }).where(eq(dispatches.id, id))
    change.record(
      { conversationId, dispatchId: id },
      { type: 'dispatch.changed', data: { costCeilingUsd: toUsd(ceiling) } },
    )
  }
  change.wake({ queue: 'admission' })
}

import { and, count, desc, eq, inArray, isNull, type SQL, sql } from 'drizzle-orm'
import type { PgColumn } from 'drizzle-orm/pg-core'
import { findProfile, modelOf } from '../../shared/config/profiles.ts'
import type { Config } from '../../shared/config/schema.ts'
import { dispatchFacts } from '../../shared/contracts/events.ts'
import type { DispatchStats, FailureView, Figures, ProfileView } from '../../shared/contracts/stats.ts'
import { readHistories } from '../receipts/read-children.ts'
import { attempts, children, type DispatchRow, dispatches, journal, leases } from '../schema/index.ts'
import type { Db } from '../store/store.ts'

const countIf = (condition: SQL) => sql`count(*) filter (where ${condition})`.mapWith(Number)
const sumOf = (ms: SQL | PgColumn) => sql`coalesce(sum(${ms}), 0)`.mapWith(Number)

/** Attempts by wave and profile. A lease that is still held counts up to now. */
function sumAttempts(db: Db, where: SQL | undefined) {
  return db
    .select({
      wave: children.wave,
      profile: attempts.profile,
      attempts: count(),
      accepted: countIf(sql`${attempts.accepted}`),
      rejected: countIf(sql`not ${attempts.accepted}`),
      retries: countIf(sql`${attempts.number} > 1`),
      leases: count(leases.id),
      waitedMs: sumOf(attempts.waitedMs),
      ranMs: sumOf(
        sql`${attempts.ranMs} + coalesce(1000 * extract(epoch from now() - ${leases.createdAt}), 0)`,
      ),
    })
    .from(attempts)
    .innerJoin(children, eq(children.id, attempts.childId))
    .leftJoin(
      leases,
      and(eq(leases.childId, children.id), eq(leases.attemptId, attempts.id), isNull(leases.releasedAt)),
    )
    .where(where)
    .groupBy(children.wave, attempts.profile)
    .orderBy(children.wave, attempts.profile)
}
type Sums = Awaited<ReturnType<typeof sumAttempts>>

const add = (rows: Sums, key: Exclude<keyof Sums[number], 'profile'>) =>
  rows.reduce((sum, row) => sum + row[key], 0)

function toFigures(rows: Sums): Figures {
  const [accepted, rejected] = [add(rows, 'accepted'), add(rows, 'rejected')]
  return {
    attempts: add(rows, 'attempts'),
    accepted,
    rejected,
    retries: add(rows, 'retries'),
    successRate: accepted + rejected > 0 ? accepted / (accepted + rejected) : null,
    waitedSeconds: add(rows, 'waitedMs') / 1000,
    ranSeconds: Math.round(add(rows, 'ranMs')) / 1000,
  }
}

/** The lease time that a dispatch's concurrency has allowed. Lowering that stops no child, so the highest so far counts. */
async function readAllowedMs(
  db: Db,
  { id, concurrency, createdAt, finishedAt }: DispatchRow,
): Promise<number> {
  const events = await db
    .select({ at: journal.at, data: journal.data })
    .from(journal)
    .where(and(eq(journal.dispatchId, id), inArray(journal.type, ['dispatch.created', 'dispatch.changed'])))
    .orderBy(journal.id)
  const end = Math.max(createdAt.getTime() + 1, finishedAt?.getTime() ?? Date.now())
  let [highest, allowedMs] = [0, 0]
  for (const { at, data } of events) {
    const raise = Math.max(0, (dispatchFacts.partial().parse(data).concurrency ?? 0) - highest)
    highest += raise
    allowedMs += raise * (end - at.getTime())
  }
  // Retention may have taken the journal.
  return allowedMs || concurrency * (end - createdAt.getTime())
}

export async function readDispatchStats(db: Db, dispatch: DispatchRow): Promise<DispatchStats> {
  const [rows, allowedMs] = await Promise.all([
    sumAttempts(db, eq(children.dispatchId, dispatch.id)),
    readAllowedMs(db, dispatch),
  ])
  const share = (part: Sums) => ({ ...toFigures(part), utilisation: add(part, 'ranMs') / allowedMs })
  const distinct = <Key extends 'wave' | 'profile'>(key: Key) => [...new Set(rows.map((row) => row[key]))]
  return {
    total: share(rows),
    waves: distinct('wave').map((wave) => ({ wave, ...share(rows.filter((row) => row.wave === wave)) })),
    profiles: distinct('profile').map((profile) => ({
      profile,
      ...share(rows.filter((row) => row.profile === profile)),
    })),
  }
}

/** Over all time, so it covers profiles that are no longer configured too. */
export async function readProfileStats(db: Db, config: Config): Promise<ProfileView[]> {
  const rows = await sumAttempts(db, undefined)
  const names = new Set([...config.profiles.map(({ name }) => name), ...rows.map(({ profile }) => profile)])
  return [...names].map((name) => {
    const own = rows.filter(({ profile }) => profile === name)
    const { capabilities = [], concurrency = null } = findProfile(config, name) ?? {}
    return {
      name,
      capabilities,
      concurrency,
      model: modelOf(config, { profile: name }),
      leases: add(own, 'leases'),
      ...toFigures(own),
    }
  })
}

export const listOpenDispatches = (db: Db, limit: number): Promise<DispatchRow[]> =>
  db
    .select()
    .from(dispatches)
    .where(isNull(dispatches.summarizedAt))
    .orderBy(desc(dispatches.serial))
    .limit(limit)

/** Newest first. A child that failed only for want of another is left out, and so is a delegated one. */
export async function listFailures(db: Db, limit: number): Promise<FailureView[]> {
  const rows = await db
    .select()
    .from(children)
    .where(
      and(sql`${children.state} = 'failed' and ${children.attempt} > 0 and ${children.level} = 0`, isLatest),
    )
    .orderBy(desc(children.finishedAt))
    .limit(limit)
  const historyOf = await readHistories(
    db,
    rows.map(({ id }) => id),
  )
  return rows.map(({ id, dispatchId, taskId, error, finishedAt }) => ({
    ...{ id, dispatchId, taskId, error },
    attempts: historyOf(id).attempts,
    finishedAt: finishedAt?.toISOString() ?? null,
  }))
}

/** Of a child that nobody has resumed or retried. */
const isLatest = sql`not exists (select 1 from ${children} c where c.continues = "children".id)`

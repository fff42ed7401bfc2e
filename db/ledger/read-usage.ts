import { and, eq, inArray, isNotNull, type SQL, sql } from 'drizzle-orm'
import type { PgColumn } from 'drizzle-orm/pg-core'
import type { FleetUsage } from '../../shared/contracts/lanes.ts'
import type { Tokens, Usage } from '../../shared/contracts/receipts.ts'
import { utcDate } from '../../shared/units/calendar.ts'
import { toUsd } from '../../shared/units/money.ts'
import { attempts, children, ledger } from '../schema/index.ts'
import type { Db } from '../store/store.ts'
import { findDay } from './holds.ts'
import { type LedgerFilter, matching } from './list-requests.ts'

type Use = 'productive' | keyof Usage['unproductive']

/** The attempt that a cancel cut short goes on as the first of the child's continuation, and shares that one's verdict. */
const carriedOn = sql`(
  with recursive later as (
    select id, 1 as depth from ${children} heir where heir.continues = ${children.id}
    union all select heir.id, depth + 1 from later join ${children} heir on heir.continues = later.id)
  select case when a.accepted then 'productive' else 'failedAttempts' end
  from later join ${attempts} a on a.child_id = later.id and a.number = 1
  where a.accepted is not null order by depth limit 1)`

/** What a request went on. Each has exactly one use, so the uses add up to the raw usage. */
const use = sql<Use>`case
  when ${ledger.outcome} in ('broken', 'orphaned') then 'brokenStreams'
  when ${ledger.messageId} is not null then 'chat'
  when ${ledger.dispatchId} is null then 'direct'
  when ${ledger.attemptId} is null then 'proposals'
  when ${children.isReview} then 'review'
  when ${ledger.outcome} = 'cancelled' then 'cancelledWork'
  when ${attempts.accepted} then 'productive'
  when not ${attempts.accepted} or ${children.state} = 'failed' then 'failedAttempts'
  when ${children.state} = 'cancelled' then coalesce(${carriedOn}, 'cancelledWork')
  else 'undecided' end`

const requests = sql`coalesce(${ledger.folded}, 1)`

const total = (column: PgColumn | SQL, where: SQL = sql`true`) =>
  sql`coalesce(sum(${column}) filter (where ${where}), 0)`.mapWith(Number)

function sumLedger(db: Db, by: PgColumn, where: SQL | undefined) {
  return db
    .select({
      key: sql<string>`${by}`,
      use,
      requests: total(requests),
      refused: total(requests, eq(ledger.outcome, 'refused')),
      moved: total(requests, isNotNull(ledger.movedFrom)),
      cost: total(ledger.cost),
      held: total(ledger.held, eq(ledger.outcome, 'open')),
      estimated: sql<boolean>`bool_or(${ledger.estimated})`,
      inputTokens: total(ledger.inputTokens),
      cachedInputTokens: total(ledger.cachedInputTokens),
      cacheWriteTokens: total(ledger.cacheWriteTokens),
      outputTokens: total(ledger.outputTokens),
      reasoningTokens: total(ledger.reasoningTokens),
    })
    .from(ledger)
    .leftJoin(attempts, eq(attempts.id, ledger.attemptId))
    .leftJoin(children, eq(children.id, ledger.childId))
    .where(where)
    .groupBy(sql`1, 2`)
}

type Sums = Awaited<ReturnType<typeof sumLedger>>

const add = (rows: Sums, field: Exclude<keyof Sums[number], 'key' | 'use' | 'estimated'>) =>
  rows.reduce((sum, row) => sum + row[field], 0)

function toUsage(sums: Sums): Usage {
  const spentOn = (name: Use) => sums.filter((row) => row.use === name)
  const tokens = (rows: Sums): Tokens => ({
    inputTokens: add(rows, 'inputTokens'),
    cachedInputTokens: add(rows, 'cachedInputTokens'),
    cacheWriteTokens: add(rows, 'cacheWriteTokens'),
    outputTokens: add(rows, 'outputTokens'),
    reasoningTokens: add(rows, 'reasoningTokens'),
  })
  const share = (name: Use) => {
    const { inputTokens, outputTokens } = tokens(spentOn(name))
    return { inputTokens, outputTokens, costUsd: toUsd(add(spentOn(name), 'cost')) }
  }
  const raw = tokens(sums)
  return {
    requests: add(sums, 'requests'),
    costUsd: toUsd(add(sums, 'cost')),
    heldUsd: toUsd(add(sums, 'held')),
    estimated: sums.some(({ estimated }) => estimated),
    cachedShare: raw.inputTokens > 0 ? raw.cachedInputTokens / raw.inputTokens : null,
    raw,
    productive: tokens(spentOn('productive')),
    unproductive: {
      failedAttempts: share('failedAttempts'),
      cancelledWork: share('cancelledWork'),
      brokenStreams: share('brokenStreams'),
      chat: share('chat'),
      direct: share('direct'),
      proposals: share('proposals'),
      review: share('review'),
      undecided: share('undecided'),
    },
  }
}

function byKey(sums: Sums): Map<string, Sums> {
  const groups = new Map<string, Sums>()
  for (const row of sums) groups.set(row.key, [...(groups.get(row.key) ?? []), row])
  return groups
}

/** Sums the ledger for each of `keys`. */
export async function readUsage(
  db: Db,
  by: 'dispatchId' | 'childId' | 'messageId' | 'lane',
  keys: string[],
  since?: Date,
): Promise<(key: string) => Usage> {
  const groups = byKey(await sumLedger(db, ledger[by], and(inArray(ledger[by], keys), matching({ since }))))
  return (key) => toUsage(groups.get(key) ?? [])
}

/** It covers lanes that are no longer configured too. */
export async function readFleetUsage(db: Db, filter: LedgerFilter, now: number, costCeilingUsd: number) {
  const [sums, today] = await Promise.all([sumLedger(db, ledger.lane, matching(filter)), findDay(db, now)])
  const items = [...byKey(sums)].map(([lane, rows]) => ({
    lane,
    usage: toUsage(rows),
    refused: add(rows, 'refused'),
    movedHere: add(rows, 'moved'),
  }))
  return {
    items: items.toSorted((a, b) => a.lane.localeCompare(b.lane)),
    next: null,
    total: toUsage(sums),
    today: {
      costCeilingUsd,
      costUsd: toUsd(today?.spent ?? 0),
      heldUsd: toUsd((today?.held ?? 0) + (today?.reserved ?? 0)),
    },
  } satisfies FleetUsage
}

export function countRequestsToday(db: Db, lane: string, now: number): Promise<number> {
  return db.$count(ledger, matching({ lane, since: new Date(utcDate(now)) }))
}

import { and, count, eq, gt, inArray, type SQL, sql } from 'drizzle-orm'
import type { PgColumn } from 'drizzle-orm/pg-core'
import type { RequestView } from '../../shared/contracts/fleet.ts'
import type { Page, PageRequest, Usage } from '../../shared/contracts/receipts.ts'
import { toUsd } from '../../shared/money.ts'
import { toPage } from '../page.ts'
import { attempts, ledger } from '../schema/index.ts'
import type { Db } from '../store.ts'

const NO_TOKENS = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, reasoningTokens: 0 }
const NO_USAGE: Usage = {
  requests: 0,
  costUsd: 0,
  heldUsd: 0,
  estimated: false,
  raw: NO_TOKENS,
  productive: NO_TOKENS,
}

const total = (column: PgColumn, where: SQL = sql`true`) =>
  sql`coalesce(sum(${column}) filter (where ${where}), 0)`.mapWith(Number)

const tokens = (where?: SQL) => ({
  inputTokens: total(ledger.inputTokens, where),
  cachedInputTokens: total(ledger.cachedInputTokens, where),
  outputTokens: total(ledger.outputTokens, where),
  reasoningTokens: total(ledger.reasoningTokens, where),
})

/** Sums the ledger for each of `keys`. Productive is the successful requests of attempts whose work was accepted. */
export async function readUsage(
  db: Db,
  by: 'dispatchId' | 'childId' | 'messageId' | 'lane',
  keys: string[],
): Promise<(key: string) => Usage> {
  const rows = await db
    .select({
      key: ledger[by],
      requests: count(),
      costUsd: total(ledger.cost),
      heldUsd: total(ledger.held, eq(ledger.outcome, 'open')),
      estimated: sql<boolean>`bool_or(${ledger.estimated})`,
      raw: tokens(),
      productive: tokens(sql`${attempts.accepted} and ${ledger.outcome} = 'succeeded'`),
    })
    .from(ledger)
    .leftJoin(attempts, eq(attempts.id, ledger.attemptId))
    .where(inArray(ledger[by], keys))
    .groupBy(ledger[by])
  const sums = new Map(
    rows.map(({ key, ...sum }) => [
      key,
      { ...sum, costUsd: toUsd(sum.costUsd), heldUsd: toUsd(sum.heldUsd) },
    ]),
  )
  return (key) => sums.get(key) ?? NO_USAGE
}

export async function listRequests(db: Db, childId: string, page: PageRequest): Promise<Page<RequestView>> {
  const rows = await db
    .select({ row: ledger, attempt: attempts.number })
    .from(ledger)
    .leftJoin(attempts, eq(attempts.id, ledger.attemptId))
    .where(and(eq(ledger.childId, childId), gt(ledger.serial, page.cursor ?? 0)))
    .orderBy(ledger.serial)
    .limit(page.limit + 1)
  return toPage(
    rows,
    page,
    ({ row }) => row.serial,
    ({ row, attempt }) => ({
      id: row.id,
      attempt,
      lane: row.lane,
      requestedModel: row.requestedModel,
      servedModel: row.servedModel,
      outcome: row.outcome,
      inputTokens: row.inputTokens,
      cachedInputTokens: row.cachedInputTokens,
      outputTokens: row.outputTokens,
      reasoningTokens: row.reasoningTokens,
      costUsd: row.cost === null ? null : toUsd(row.cost),
      estimated: row.estimated,
      createdAt: row.createdAt.toISOString(),
    }),
  )
}

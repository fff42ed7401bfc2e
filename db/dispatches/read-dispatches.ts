import { and, count, desc, eq, inArray, isNull, lt, type SQL } from 'drizzle-orm'
import { alias } from 'drizzle-orm/pg-core'
import type { Page, PageRequest } from '../../shared/contracts/http.ts'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { notFound } from '../../shared/errors.ts'
import type { State } from '../../shared/lifecycle.ts'
import { toUsd } from '../../shared/money.ts'
import { hideUrlCredentials } from '../../shared/text.ts'
import { readComputeCost } from '../cloud/stretches.ts'
import { compile, ID } from '../compile.ts'
import { listStuckClaims } from '../forges/claims.ts'
import { readUsage } from '../ledger/read-usage.ts'
import { toPage } from '../page.ts'
import { backlogs, budgetAccounts, children, type DispatchRow, dispatches } from '../schema/index.ts'
import type { Db } from '../store.ts'

const selectDispatch = compile((db) => db.select().from(dispatches).where(eq(dispatches.id, ID)))

export async function getDispatchRow(db: Db, id: string): Promise<DispatchRow> {
  const [row] = await selectDispatch(db, id)
  if (!row) throw notFound('dispatch', id)
  return row
}

export async function getDispatch(db: Db, id: string): Promise<DispatchReceipt> {
  const [receipt] = (await readDispatches(db, eq(dispatches.id, id), { limit: 1 })).items
  if (!receipt) throw notFound('dispatch', id)
  return receipt
}

/** Newest first. */
export function listDispatches(
  db: Db,
  query: PageRequest & { conversationId?: string; open?: boolean },
): Promise<Page<DispatchReceipt>> {
  const { cursor, conversationId } = query
  const where = and(
    isNull(dispatches.proves),
    query.open ? isNull(dispatches.finishedAt) : undefined,
    cursor === undefined ? undefined : lt(dispatches.serial, cursor),
    conversationId === undefined ? undefined : eq(dispatches.conversationId, conversationId),
  )
  return readDispatches(db, where, query)
}

const successor = alias(dispatches, 'successor')
const proofs = alias(dispatches, 'proofs')

async function readDispatches(
  db: Db,
  where: SQL | undefined,
  page: PageRequest,
): Promise<Page<DispatchReceipt>> {
  const rows = await db
    .select({
      row: dispatches,
      account: budgetAccounts,
      resumedBy: successor.id,
      backlog: backlogs,
      proof: proofs.id,
    })
    .from(dispatches)
    .innerJoin(budgetAccounts, eq(budgetAccounts.id, dispatches.accountId))
    .leftJoin(successor, eq(successor.resumes, dispatches.id))
    .leftJoin(proofs, eq(proofs.proves, dispatches.id))
    .leftJoin(backlogs, eq(backlogs.dispatchId, dispatches.id))
    .where(where)
    .orderBy(desc(dispatches.serial))
    .limit(page.limit + 1)
  const ids = rows.map(({ row }) => row.id)
  const [computeOf, stuck, usageOf, tallies] = await Promise.all([
    readComputeCost(db, 'dispatchId', ids),
    listStuckClaims(db, ids),
    readUsage(db, 'dispatchId', ids),
    db
      .select({ id: children.dispatchId, state: children.state, n: count() })
      .from(children)
      .where(inArray(children.dispatchId, ids))
      .groupBy(children.dispatchId, children.state),
  ])
  const tallyOf = new Map(tallies.map(({ id, state, n }) => [`${id} ${state}`, n]))
  return toPage(
    rows,
    page,
    ({ row }) => row.serial,
    ({ row, account, resumedBy, backlog, proof }) => ({
      id: row.id,
      state: row.state,
      conversationId: row.conversationId,
      messageId: row.messageId,
      snapshotDigest: row.snapshotDigest,
      repository: hideUrlCredentials(row.repository),
      baseRef: row.baseRef,
      baseCommit: row.baseCommit,
      sandbox: row.sandbox,
      resumes: row.resumes,
      resumedBy,
      pausedBy: row.finishedAt ? null : row.pausedBy,
      followsUp: row.followsUp,
      goalId: row.goalId,
      acceptance: row.acceptance,
      coordinator: row.coordinator,
      backlog: backlog && { labels: backlog.labels, limit: backlog.limit, proof, ...backlog.status },
      stuckClaims: stuck.flatMap(({ dispatchId, issue, error }) =>
        dispatchId === row.id && error ? [{ issue, error }] : [],
      ),
      cancelMode: row.cancelMode,
      counts: everyState((state) => tallyOf.get(`${row.id} ${state}`) ?? 0),
      concurrency: row.concurrency,
      costCeilingUsd: toUsd(account.ceiling),
      chargedUsd: toUsd(account.spent),
      usage: usageOf(row.id),
      compute: computeOf(row.id),
      createdAt: row.createdAt.toISOString(),
      finishedAt: row.finishedAt?.toISOString() ?? null,
    }),
  )
}

const everyState = (n: (state: State) => number): Record<State, number> => ({
  queued: n('queued'),
  'quota-blocked': n('quota-blocked'),
  admitted: n('admitted'),
  provisioning: n('provisioning'),
  running: n('running'),
  checkpointing: n('checkpointing'),
  completed: n('completed'),
  failed: n('failed'),
  cancelled: n('cancelled'),
})

import { and, count, desc, eq, inArray, isNull, lt, type SQL } from 'drizzle-orm'
import type { Page, PageRequest } from '../../shared/contracts/http.ts'
import type { State } from '../../shared/contracts/phases.ts'
import type { DispatchReceipt, OriginKind } from '../../shared/contracts/receipts.ts'
import { notFound } from '../../shared/errors/errors.ts'
import { hideUrlCredentials } from '../../shared/text/text.ts'
import { toUsd } from '../../shared/units/money.ts'
import { readComputeCost } from '../cloud/billing.ts'
import { listStuckClaims } from '../forges/claims.ts'
import { readUsage } from '../ledger/read-usage.ts'
import { backlogs, budgetAccounts, children, dispatches } from '../schema/index.ts'
import { isListed } from '../store/rows.ts'
import { toPage } from '../store/sql.ts'
import type { Db } from '../store/store.ts'
import { readActs } from './acts.ts'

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
    isListed,
    query.open ? isNull(dispatches.finishedAt) : undefined,
    cursor === undefined ? undefined : lt(dispatches.serial, cursor),
    conversationId === undefined ? undefined : eq(dispatches.conversationId, conversationId),
  )
  return readDispatches(db, where, query)
}

async function readDispatches(
  db: Db,
  where: SQL | undefined,
  page: PageRequest,
): Promise<Page<DispatchReceipt>> {
  const rows = await db
    .select({
      row: dispatches,
      account: budgetAccounts,
      backlog: backlogs,
    })
    .from(dispatches)
    .innerJoin(budgetAccounts, eq(budgetAccounts.id, dispatches.accountId))
    .leftJoin(backlogs, eq(backlogs.dispatchId, dispatches.id))
    .where(where)
    .orderBy(desc(dispatches.serial))
    .limit(page.limit + 1)
  const ids = rows.map(({ row }) => row.id)
  const [actsOf, computeOf, stuck, usageOf, tallies, successors] = await Promise.all([
    readActs(db, ids),
    readComputeCost(db, 'dispatchId', ids),
    listStuckClaims(db, ids),
    readUsage(db, 'dispatchId', ids),
    db
      .select({ id: children.dispatchId, state: children.state, n: count() })
      .from(children)
      .where(inArray(children.dispatchId, ids))
      .groupBy(children.dispatchId, children.state),
    db
      .select({ from: dispatches.originId, kind: dispatches.origin, dispatchId: dispatches.id })
      .from(dispatches)
      .where(inArray(dispatches.originId, ids))
      .orderBy(dispatches.serial),
  ])
  const madeFrom = (id: string) =>
    successors.flatMap(({ from, kind, dispatchId }) => (from === id && kind ? { kind, dispatchId } : []))
  const findMade = (id: string, wanted: OriginKind) =>
    madeFrom(id).find(({ kind }) => kind === wanted)?.dispatchId ?? null
  const tallyOf = new Map(tallies.map(({ id, state, n }) => [`${id} ${state}`, n]))
  return toPage(
    rows,
    page,
    ({ row }) => row.serial,
    ({ row, account, backlog }) => ({
      id: row.id,
      state: row.state,
      conversationId: row.conversationId,
      messageId: row.messageId,
      snapshotDigest: row.snapshotDigest,
      repository: hideUrlCredentials(row.repository),
      baseRef: row.baseRef,
      baseCommit: row.baseCommit,
      sandbox: row.sandbox,
      origin: row.origin && row.originId ? { kind: row.origin, dispatchId: row.originId } : null,
      continuedBy: madeFrom(row.id).filter(({ kind }) => kind !== 'proof' && kind !== 'landing'),
      resumes: row.origin === 'resume' ? row.originId : null,
      resumedBy: findMade(row.id, 'resume'),
      pausedBy: row.finishedAt ? null : row.pausedBy,
      followsUp: row.followsUp,
      goalId: row.goalId,
      watchId: row.watchId,
      acts: actsOf(row.id),
      acceptance: row.acceptance,
      coordinator: row.coordinator,
      backlog: backlog && {
        labels: backlog.labels,
        limit: backlog.limit,
        proof: findMade(row.id, 'proof'),
        ...backlog.status,
      },
      stuckClaims: stuck.flatMap(({ dispatchId, issue, error }) =>
        dispatchId === row.id && error ? [{ issue, error }] : [],
      ),
      cancelMode: row.cancelMode,
      lands: row.lands !== null,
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

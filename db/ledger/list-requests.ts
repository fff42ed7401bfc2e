import { and, eq, gt, gte, inArray, isNull } from 'drizzle-orm'
import type { RequestView } from '../../shared/contracts/fleet.ts'
import type { Page, PageRequest } from '../../shared/contracts/http.ts'
import { toUsd } from '../../shared/units/money.ts'
import { attempts, ledger } from '../schema/index.ts'
import { toPage } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

export interface LedgerFilter {
  childId?: string
  dispatchId?: string
  lane?: string
  since?: Date
}

export const matching = (filter: LedgerFilter) =>
  and(
    filter.since && gte(ledger.createdAt, filter.since),
    ...(['childId', 'dispatchId', 'lane'] as const).map((key) => {
      const value = filter[key]
      return value === undefined ? undefined : eq(ledger[key], value)
    }),
  )

export async function listRequests(db: Db, query: LedgerFilter & PageRequest): Promise<Page<RequestView>> {
  const rows = await db
    .select({ row: ledger, attempt: attempts.number })
    .from(ledger)
    .leftJoin(attempts, eq(attempts.id, ledger.attemptId))
    .where(and(matching(query), isNull(ledger.folded), gt(ledger.serial, query.cursor ?? 0)))
    .orderBy(ledger.serial)
    .limit(query.limit + 1)
  return toPage(
    rows,
    query,
    ({ row }) => row.serial,
    ({
      row: { serial, accountIds, attemptId, aliveAt, budgetPerMinute, folded, held, cost, createdAt, ...row },
      attempt,
    }) => ({
      ...row,
      attempt,
      costUsd: cost === null ? null : toUsd(cost),
      createdAt: createdAt.toISOString(),
    }),
  )
}

/** The pairs of requested and served model in each child's requests that were answered. */
export async function readModels(db: Db, childIds: string[]) {
  const rows = await db
    .selectDistinct({ childId: ledger.childId, requested: ledger.requestedModel, served: ledger.servedModel })
    .from(ledger)
    .where(and(inArray(ledger.childId, childIds), eq(ledger.outcome, 'succeeded')))
    .orderBy(ledger.requestedModel, ledger.servedModel)
  return (id: string) => rows.flatMap(({ childId, ...pair }) => (childId === id ? pair : []))
}

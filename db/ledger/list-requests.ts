import { and, eq, gt } from 'drizzle-orm'
import type { RequestView } from '../../shared/contracts/fleet.ts'
import type { Page, PageRequest } from '../../shared/contracts/receipts.ts'
import { toUsd } from '../../shared/money.ts'
import { toPage } from '../page.ts'
import { attempts, ledger } from '../schema/index.ts'
import type { Db } from '../store.ts'

interface Filter {
  childId?: string
  dispatchId?: string
  lane?: string
}

export async function listRequests(db: Db, query: Filter & PageRequest): Promise<Page<RequestView>> {
  const filters = (['childId', 'dispatchId', 'lane'] as const).flatMap((key) => {
    const value = query[key]
    return value === undefined ? [] : eq(ledger[key], value)
  })
  const rows = await db
    .select({ row: ledger, attempt: attempts.number })
    .from(ledger)
    .leftJoin(attempts, eq(attempts.id, ledger.attemptId))
    .where(and(...filters, gt(ledger.serial, query.cursor ?? 0)))
    .orderBy(ledger.serial)
    .limit(query.limit + 1)
  return toPage(
    rows,
    query,
    ({ row }) => row.serial,
    ({ row: { serial, accountIds, attemptId, aliveAt, held, cost, createdAt, ...row }, attempt }) => ({
      ...row,
      attempt,
      costUsd: cost === null ? null : toUsd(cost),
      createdAt: createdAt.toISOString(),
    }),
  )
}

import { and, eq, inArray, lt, sql } from 'drizzle-orm'
import type { RequestOutcome } from '../../shared/contracts/fleet.ts'
import type { Tokens } from '../../shared/contracts/receipts.ts'
import { ago } from '../hosts/read-hosts.ts'
import { type AccountRow, budgetAccounts, ledger } from '../schema/index.ts'
import type { Db } from '../store.ts'

/** An open request is renewed this often. One that misses several renewals has lost its API instance. */
export const RENEW_MS = 3000
export const ORPHANED_AFTER_MS = 5 * RENEW_MS

export const dayAccountId = (now: Date): string => now.toISOString().slice(0, 10)

type NewRequest = Omit<typeof ledger.$inferInsert, 'outcome' | 'accountIds'>

export type Hold =
  | { kind: 'held' }
  /** Only other requests' holds are in the way. */
  | { kind: 'wait' }
  | { kind: 'ceiling'; account: AccountRow; isDaily: boolean }

const lockAccounts = (db: Db, ids: string[]) =>
  db
    .select()
    .from(budgetAccounts)
    .where(inArray(budgetAccounts.id, ids))
    .orderBy(budgetAccounts.id)
    .for('no key update')

/** Holds a request's worst case on the day's account and its dispatch's, and opens its ledger row; or does neither. */
export async function hold(
  db: Db,
  request: NewRequest,
  limits: { accountId: string | undefined; dailyCeiling: number; now: Date },
): Promise<Hold> {
  const { held: amount } = request
  if (amount === 0) {
    await db.insert(ledger).values({ ...request, accountIds: [], outcome: 'open' })
    return { kind: 'held' }
  }
  const today = dayAccountId(limits.now)
  const accountIds = limits.accountId ? [limits.accountId, today] : [today]
  await db
    .insert(budgetAccounts)
    .values({ id: today, ceiling: limits.dailyCeiling })
    .onConflictDoUpdate({
      target: budgetAccounts.id,
      set: { ceiling: limits.dailyCeiling },
      setWhere: sql`${budgetAccounts.ceiling} <> ${limits.dailyCeiling}`,
    })
  return db.transaction(async (tx) => {
    const accounts = await lockAccounts(tx, accountIds)
    const spentOut = accounts.find(({ spent, ceiling }) => spent + amount > ceiling)
    if (spentOut) {
      // Only a child's refusal may block other children; a chat message can be of any size.
      if (limits.accountId) {
        await tx.update(budgetAccounts).set({ refused: amount }).where(eq(budgetAccounts.id, spentOut.id))
      }
      return { kind: 'ceiling', account: spentOut, isDaily: spentOut.id === today }
    }
    if (accounts.some(({ spent, held, ceiling }) => spent + held + amount > ceiling)) return { kind: 'wait' }
    await tx
      .update(budgetAccounts)
      .set({ held: sql`${budgetAccounts.held} + ${amount}` })
      .where(inArray(budgetAccounts.id, accountIds))
    await tx.insert(ledger).values({ ...request, accountIds, outcome: 'open' })
    return { kind: 'held' }
  })
}

export interface Settlement extends Partial<Tokens> {
  outcome: RequestOutcome
  servedModel?: string | null
  cost: number
  estimated: boolean
}

/** Turns a hold into spend. A request is settled once, except that what really happened replaces an orphan's guess. */
export async function settle(db: Db, id: string, settlement: Settlement): Promise<void> {
  await db.transaction(async (tx) => {
    const [row] = await tx
      .select()
      .from(ledger)
      .where(and(eq(ledger.id, id), inArray(ledger.outcome, ['open', 'orphaned'])))
      .for('no key update')
    if (!row) return
    await tx.update(ledger).set(settlement).where(eq(ledger.id, id))
    if (row.accountIds.length === 0) return
    await lockAccounts(tx, row.accountIds)
    await tx
      .update(budgetAccounts)
      .set({
        held: sql`${budgetAccounts.held} - ${row.outcome === 'open' ? row.held : 0}`,
        spent: sql`${budgetAccounts.spent} + ${settlement.cost - (row.cost ?? 0)}`,
      })
      .where(inArray(budgetAccounts.id, row.accountIds))
  })
}

export async function renewHolds(db: Db, ids: string[]): Promise<void> {
  if (ids.length > 0) await db.update(ledger).set({ aliveAt: sql`now()` }).where(inArray(ledger.id, ids))
}

/** Nobody saw how these requests ended, so each is charged its worst case. */
export async function settleOrphanedHolds(db: Db): Promise<void> {
  const orphans = await db
    .select({ id: ledger.id, held: ledger.held })
    .from(ledger)
    .where(and(sql`${ledger.outcome} = 'open'`, lt(ledger.aliveAt, ago(ORPHANED_AFTER_MS))))
  for (const { id, held } of orphans) {
    await settle(db, id, { outcome: 'orphaned', cost: held, estimated: true })
  }
}

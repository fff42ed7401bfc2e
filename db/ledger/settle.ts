import { and, inArray, lt, sql } from 'drizzle-orm'
import type { RequestOutcome } from '../../shared/contracts/fleet.ts'
import type { Fault } from '../../shared/contracts/lanes.ts'
import type { Tokens } from '../../shared/contracts/receipts.ts'
import { ledger } from '../schema/index.ts'
import { ago, uuids } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

/** An open request is renewed this often. One that misses several renewals has lost its API instance. */
export const RENEW_MS = 3000
export const ORPHANED_AFTER_MS = 5 * RENEW_MS

export interface Settlement extends Partial<Tokens> {
  id: string
  outcome: RequestOutcome
  fault?: Fault
  servedModel?: string | null
  cost: number
  estimated: boolean
}

/** Turns holds into spend. A request is settled once, except that what really happened replaces an orphan's guess. */
export async function settle(db: Db, settlements: readonly Settlement[]): Promise<void> {
  if (settlements.length === 0) return
  await db.execute(sql`
    with given as (
      select * from json_to_recordset(${JSON.stringify(settlements)}::text::json) as settlement(
        id uuid, outcome text, fault text, "servedModel" text, cost bigint, estimated boolean,
        "inputTokens" int, "cachedInputTokens" int, "cacheWriteTokens" int, "outputTokens" int, "reasoningTokens" int)
    ), before as (
      select id, case when outcome = 'open' then held else 0 end as held, coalesce(cost, 0) as cost
      from ledger where id = any(array(select id from given)) and outcome in ('open', 'orphaned')
      order by id for no key update
    ), settled as (
      update ledger set outcome = given.outcome, fault = given.fault, served_model = "servedModel", cost = given.cost,
        estimated = given.estimated, input_tokens = "inputTokens", cached_input_tokens = "cachedInputTokens",
        cache_write_tokens = "cacheWriteTokens", output_tokens = "outputTokens", reasoning_tokens = "reasoningTokens"
      from given join before using (id) where ledger.id = given.id and ledger.id = any(array(select id from given))
      returning account_ids, before.held as freed, given.cost - before.cost as charged
    ), sums as (
      select unnest(account_ids) as id, sum(freed) as freed, sum(charged) as charged from settled group by 1
    ), accounts as (
      select id from budget_accounts where id = any(array(select id from sums)) order by id for no key update
    )
    update budget_accounts set held = held - freed, spent = spent + charged
    from accounts join sums using (id) where budget_accounts.id = accounts.id`)
}

export async function renewHolds(db: Db, ids: string[]): Promise<void> {
  if (ids.length === 0) return
  // A locked row is being settled, and waiting for it could deadlock.
  const free = db
    .select({ id: ledger.id })
    .from(ledger)
    .where(sql`${ledger.id} = any(${uuids(ids)})`)
    .for('no key update', { skipLocked: true })
  await db.update(ledger).set({ aliveAt: sql`now()` }).where(inArray(ledger.id, free))
}

/** Nobody saw how these requests ended, so each is charged its worst case. */
export async function settleOrphanedHolds(db: Db): Promise<void> {
  const orphans = await db
    .select({ id: ledger.id, cost: ledger.held })
    .from(ledger)
    .where(and(sql`${ledger.outcome} = 'open'`, lt(ledger.aliveAt, ago(ORPHANED_AFTER_MS))))
  await settle(
    db,
    orphans.map((orphan) => ({ ...orphan, outcome: 'orphaned', estimated: true })),
  )
}

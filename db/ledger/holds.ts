import { eq, sql } from 'drizzle-orm'
import { z } from 'zod'
import { budgetAccounts, type ledger } from '../schema/index.ts'
import type { Db } from '../store.ts'

export type NewRequest = Pick<
  typeof ledger.$inferInsert,
  | 'id'
  | 'conversationId'
  | 'messageId'
  | 'dispatchId'
  | 'childId'
  | 'attemptId'
  | 'lane'
  | 'requestedModel'
  | 'routedModel'
  | 'movedFrom'
  | 'movedBecause'
  | 'budgetPerMinute'
>

export interface Claim {
  /** In nano-dollars. */
  amount: number
  /** Its dispatch's account. The day's is charged too. */
  accountId: string | undefined
  leaseId: string | undefined
  /** Without it, the claim only keeps its place in line and asks whether it would fit. */
  request: NewRequest | undefined
}

const holdAnswer = z.object({
  /** `wait`: only other requests' holds are in the way. `ceiling`: it would not fit even without them. */
  kind: z.enum(['fits', 'wait', 'ceiling', 'stale']),
  spentAccountId: z.string().nullable(),
})
export type HoldAnswer = z.infer<typeof holdAnswer>

/** The account of one UTC day. */
export interface Day {
  id: string
  ceiling: number
}

export async function openDay(db: Db, day: Day): Promise<void> {
  await db.insert(budgetAccounts).values(day).onConflictDoUpdate({ target: budgetAccounts.id, set: day })
}

/**
 * Answers each claim, in order, and for those that fit and have a request, holds the amount and opens the ledger row.
 * Earlier claims count against later ones, so small requests cannot starve a large one. It is one statement because
 * every request of the fleet waits for the day's row to be unlocked.
 */
export async function hold(db: Db, claims: readonly Claim[], day: Day): Promise<HoldAnswer[]> {
  const rows = claims.map(({ amount, accountId, leaseId, request }, n) => ({
    ...request,
    n,
    amount,
    leaseId,
    accountIds: amount === 0 ? [] : accountId ? [accountId, day.id] : [day.id],
  }))
  const answers = await db.execute(sql`
    with claims as (
      select * from json_to_recordset(${JSON.stringify(rows)}::text::json) as claim(
        n int, amount bigint, "accountIds" text[], "leaseId" uuid, id uuid, "conversationId" uuid, "messageId" uuid,
        "dispatchId" uuid, "childId" uuid, "attemptId" uuid, lane text, "requestedModel" text, "routedModel" text,
        "movedFrom" text, "movedBecause" text, "budgetPerMinute" real)
    ), accounts as (
      select id, held, (case when id = ${day.id} then ${day.ceiling}::bigint else ceiling end) - spent as unspent
      from budget_accounts where id = any(array(select unnest("accountIds") from claims))
      order by id for no key update
    ), checks as (
      select n, accounts.id, amount > unspent as is_over,
        held + sum(amount) filter (where amount <= unspent) over (partition by accounts.id order by n) > unspent as is_full
      from claims join accounts on accounts.id = any("accountIds")
    ), answers as (
      select claims.*, spent_id, case
        when (select state from leases where id = "leaseId") <> 'granted' then 'stale'
        when spent_id is not null then 'ceiling'
        when is_full then 'wait'
        else 'fits' end as kind
      from claims left join (
        select n, min(id) filter (where is_over) as spent_id, bool_or(is_full) as is_full from checks group by n
      ) verdicts using (n)
    ), opened as (
      insert into ledger (id, conversation_id, message_id, dispatch_id, child_id, attempt_id, account_ids, lane,
        requested_model, routed_model, moved_from, moved_because, budget_per_minute, held, outcome)
      select id, "conversationId", "messageId", "dispatchId", "childId", "attemptId", "accountIds", lane,
        "requestedModel", "routedModel", "movedFrom", "movedBecause", "budgetPerMinute", amount, 'open'
      from answers where kind = 'fits' and id is not null order by n
      returning account_ids, held
    ), raised as (
      update budget_accounts set held = held + total
      from (select unnest(account_ids) as id, sum(held) as total from opened group by 1) sums
      where budget_accounts.id = sums.id
    )
    select kind, spent_id as "spentAccountId" from answers order by n`)
  return answers.map((answer) => holdAnswer.parse(answer))
}

/** Children of this account wait until it has room for `amount`. */
export async function noteRefusal(db: Db, accountId: string, amount: number): Promise<void> {
  await db.update(budgetAccounts).set({ refused: amount }).where(eq(budgetAccounts.id, accountId))
}

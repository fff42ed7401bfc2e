import { eq, sql } from 'drizzle-orm'
import { z } from 'zod'
import { utcDate } from '../../shared/units/calendar.ts'
import { type AccountRow, budgetAccounts, type ledger } from '../schema/index.ts'
import type { Db } from '../store/store.ts'

export type NewRequest = Pick<
  typeof ledger.$inferInsert,
  | 'id'
  | 'conversationId'
  | 'messageId'
  | 'dispatchId'
  | 'childId'
  | 'attemptId'
  | 'lane'
  | 'wire'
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
  /** Its task's, if that has a ceiling of its own. */
  capAccountId?: string | null | undefined
  leaseId: string | undefined
  /** Without it, the claim only keeps its place in line and asks whether it would fit. */
  request: NewRequest | undefined
}

const holdAnswer = z.object({
  /** `wait`: only other requests' holds are in the way. `ceiling`: it would not fit even without them. */
  kind: z.enum(['fits', 'wait', 'ceiling', 'stale']),
  spentAccountId: z.string().nullable(),
  /** The most that its ceilings would allow it if nothing else were held. */
  room: z.coerce.number(),
})
export type HoldAnswer = z.infer<typeof holdAnswer>

/** The account of one UTC day. */
export interface Day {
  id: string
  ceiling: number
}

export async function findDay(db: Db, now: number): Promise<AccountRow | undefined> {
  const [row] = await db
    .select()
    .from(budgetAccounts)
    .where(eq(budgetAccounts.id, utcDate(now)))
  return row
}

export async function openDay(db: Db, day: Day): Promise<void> {
  await db.insert(budgetAccounts).values(day).onConflictDoUpdate({ target: budgetAccounts.id, set: day })
}

/**
 * Answers each claim, in order, and for those that fit and have a request, holds the amount and opens the ledger row.
 * Earlier claims count against later ones, so small requests cannot starve a large one. One that waits for its own
 * dispatch takes none of the day's room. It is one statement because every request of the fleet waits for the day's
 * row to be unlocked.
 */
export async function hold(db: Db, claims: readonly Claim[], day: Day): Promise<HoldAnswer[]> {
  const rows = claims.map(({ amount, accountId, capAccountId, leaseId, request }, n) => ({
    ...request,
    n,
    amount,
    leaseId,
    accountId,
    capAccountId,
  }))
  const answers = await db.execute(sql`
    with claims as (
      select * from json_to_recordset(${JSON.stringify(rows)}::text::json) as claim(
        n int, amount bigint, "accountId" text, "capAccountId" text, "leaseId" uuid, id uuid, "conversationId" uuid, "messageId" uuid,
        "dispatchId" uuid, "childId" uuid, "attemptId" uuid, lane text, wire text, "requestedModel" text, "routedModel" text,
        "movedFrom" text, "movedBecause" text, "budgetPerMinute" real)
    ), accounts as (
      select id, held, (case when id = ${day.id} then ${day.ceiling}::bigint else ceiling end) - spent - reserved as unspent
      from budget_accounts where id = any(array(select unnest(array["accountId", "capAccountId"]) from claims) || ${day.id}::text)
      order by id for no key update
    ), checked as (
      select claims.*, today.unspent - today.held as free_today, least(cap.unspent, own.unspent, today.unspent) as room,
        (select state from leases where id = "leaseId") <> 'granted' as is_stale,
        case when amount > cap.unspent then cap.id when amount > own.unspent then own.id
          when amount > today.unspent then today.id end as spent_id,
        amount > 0 and (own.held + sum(amount) filter (where amount <= least(cap.unspent, own.unspent, today.unspent))
          over (partition by own.id order by n) > own.unspent
          or cap.held + sum(amount) filter (where amount <= least(cap.unspent, own.unspent, today.unspent))
          over (partition by cap.id order by n) > cap.unspent) as waits_for_own
      from claims left join accounts own on own.id = "accountId" left join accounts today on today.id = ${day.id}
        left join accounts cap on cap.id = "capAccountId"
    ), answers as (
      select *, case
        when is_stale then 'stale'
        when spent_id is not null then 'ceiling'
        when waits_for_own then 'wait'
        when amount > 0 and sum(amount) filter (where spent_id is null and waits_for_own is not true)
          over (order by n) > free_today then 'wait'
        else 'fits' end as kind
      from checked
    ), opened as (
      insert into ledger (id, conversation_id, message_id, dispatch_id, child_id, attempt_id, account_ids, lane, wire,
        requested_model, routed_model, moved_from, moved_because, budget_per_minute, held, outcome)
      select id, "conversationId", "messageId", "dispatchId", "childId", "attemptId",
        array_remove(array["accountId", "capAccountId", ${day.id}::text], null), lane, wire, "requestedModel", "routedModel",
        "movedFrom", "movedBecause", "budgetPerMinute", amount, 'open'
      from answers where kind = 'fits' and id is not null order by n
      returning account_ids, held
    ), raised as (
      update budget_accounts set held = held + total
      from (select unnest(account_ids) as id, sum(held) as total from opened group by 1) sums
      where budget_accounts.id = sums.id
    )
    select kind, spent_id as "spentAccountId", room from answers order by n`)
  return answers.map((answer) => holdAnswer.parse(answer))
}

import { sql } from 'drizzle-orm'
import type { Db } from '../store/store.ts'

const BATCH = 20_000

const ALIKE =
  sql.raw(`conversation_id, message_id, dispatch_id, child_id, attempt_id, account_ids, lane, wire, requested_model,
  routed_model, served_model, outcome, fault, moved_from, moved_because, estimated`)
const SUMMED = [
  'input_tokens',
  'cached_input_tokens',
  'cache_write_tokens',
  'output_tokens',
  'reasoning_tokens',
  'held',
  'cost',
]

/**
 * Replaces a batch of old requests by one row for each kind and UTC day, so that every receipt's usage stays what it was.
 * Today's stay apart, since lanes count them against their daily limits. Gives whether there may be more.
 */
export async function foldLedger(db: Db, before: Date): Promise<boolean> {
  const made = await db.execute(sql`
    with old as (
      delete from ledger where id = any(array(
        select id from ledger
        where created_at < least(${before.toISOString()}::timestamptz, date_trunc('day', now(), 'UTC'))
          and folded is null and outcome <> 'open' and (outcome <> 'orphaned' or alive_at < now() - interval '1 day')
        order by created_at limit ${BATCH} for update skip locked))
      returning *
    )
    insert into ledger (id, serial, created_at, folded, ${ALIKE}, ${sql.raw(SUMMED.join(', '))}) overriding system value
    select gen_random_uuid(), max(serial), min(created_at), count(*), ${ALIKE},
      ${sql.raw(SUMMED.map((column) => `sum(${column})`).join(', '))}
    from old group by ${ALIKE}, date_trunc('day', created_at, 'UTC')
    returning 1`)
  return made.length > 0
}

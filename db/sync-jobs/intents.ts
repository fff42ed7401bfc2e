import { and, eq, lte, sql } from 'drizzle-orm'
import { DAY_MS } from '../../shared/units/calendar.ts'
import { intents } from '../schema/index.ts'
import { ago, fromNow } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

/** How long an intent stays its owner's without being renewed. */
export const INTENT_MS = 8000

export interface Intent {
  name: string
  fence: number
}

const isOwned = ({ name, fence }: Intent) => and(eq(intents.name, name), eq(intents.fence, fence))

/** Records an effect before it is made, and takes it over. Undefined while it has a live owner. */
export async function claimIntent(db: Db, name: string): Promise<Intent | undefined> {
  const [intent] = await db
    .insert(intents)
    // By the clock, so that it passes any that an intent of this name had before it was forgotten.
    .values({ name, fence: sql`(extract(epoch from now()) * 1000)::bigint`, deadline: fromNow(INTENT_MS) })
    .onConflictDoUpdate({
      target: intents.name,
      set: { fence: sql`${intents.fence} + 1`, deadline: fromNow(INTENT_MS) },
      setWhere: lte(intents.deadline, sql`now()`),
    })
    .returning({ name: intents.name, fence: intents.fence })
  return intent
}

/**
 * Keeps the intent for at least `ms` more. False when it has another owner by now. Inside a transaction, nobody can
 * take it over before the commit.
 */
export async function renewIntent(db: Db, intent: Intent, ms = INTENT_MS): Promise<boolean> {
  const rows = await db
    .update(intents)
    .set({ deadline: sql`greatest(${intents.deadline}, ${fromNow(ms)})` })
    .where(isOwned(intent))
    .returning({ name: intents.name })
  return rows.length > 0
}

/** Lets the next owner have it after `ms`, which is for an operation that may still be under way. */
export async function releaseIntent(db: Db, intent: Intent, ms = 0): Promise<void> {
  // The column keeps milliseconds, and rounding must not put an immediate release into the future.
  await db
    .update(intents)
    .set({ deadline: fromNow(ms - 1) })
    .where(isOwned(intent))
}

export async function forgetOldIntents(db: Db): Promise<void> {
  await db.delete(intents).where(lte(intents.deadline, ago(DAY_MS)))
}

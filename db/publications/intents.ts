import { and, eq, isNull, lte, sql } from 'drizzle-orm'
import { intents } from '../schema/index.ts'
import type { Db } from '../store.ts'

/** How long an intent stays its owner's without being renewed. */
export const INTENT_MS = 8000

export interface Intent {
  name: string
  /** Above 1, an earlier owner may have made the effect already. */
  fence: number
}

const deadline = sql`now() + ${INTENT_MS} * interval '1 millisecond'`
const isOwned = ({ name, fence }: Intent) => and(eq(intents.name, name), eq(intents.fence, fence))

/**
 * Records an effect before it is made, and takes it over. Undefined while it has a live owner, or once it is
 * settled.
 */
export async function claimIntent(db: Db, name: string, detail: object): Promise<Intent | undefined> {
  const [intent] = await db
    .insert(intents)
    .values({ name, detail, fence: 1, deadline })
    .onConflictDoUpdate({
      target: intents.name,
      set: { fence: sql`${intents.fence} + 1`, deadline },
      setWhere: and(isNull(intents.settledAt), lte(intents.deadline, sql`now()`)),
    })
    .returning({ name: intents.name, fence: intents.fence })
  return intent
}

export async function renewIntent(db: Db, intent: Intent): Promise<void> {
  await db.update(intents).set({ deadline }).where(isOwned(intent))
}

/** Gives the intent up, for good or for another try. False when it has another owner by now. */
export async function settleIntent(db: Db, intent: Intent, forGood: boolean): Promise<boolean> {
  const rows = await db
    .update(intents)
    .set({ deadline: sql`now()`, settledAt: forGood ? sql`now()` : null })
    .where(isOwned(intent))
    .returning({ name: intents.name })
  return rows.length > 0
}

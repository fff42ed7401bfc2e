import { randomUUID } from 'node:crypto'
import { eq } from 'drizzle-orm'
import { notFound } from '../../shared/errors/errors.ts'
import { hideUrlCredentials } from '../../shared/text/text.ts'
import { breaks } from '../schema/index.ts'
import { type Change, change } from '../store/change.ts'
import { only } from '../store/sql.ts'
import type { Db, Store } from '../store/store.ts'
import { requestSync } from '../sync-jobs/sync-jobs.ts'

type BreakRow = typeof breaks.$inferSelect

export function orderBreak(
  store: Store,
  claim: Pick<BreakRow, 'repository' | 'issue' | 'commit'>,
): Promise<BreakRow> {
  return change(store, [], async (change) => {
    const row = only(
      await change.tx
        .insert(breaks)
        .values({ id: randomUUID(), ...claim, repository: hideUrlCredentials(claim.repository) })
        .returning(),
    )
    await requestSync(change, 'breaks', row.id)
    return row
  })
}

export async function getBreak(db: Db, id: string): Promise<BreakRow> {
  const [row] = await db.select().from(breaks).where(eq(breaks.id, id))
  if (!row) throw notFound('order to break a claim', id)
  return row
}

export async function updateBreak(
  { tx }: Change,
  id: string,
  patch: Pick<BreakRow, 'isDone' | 'error'>,
): Promise<void> {
  await tx.update(breaks).set(patch).where(eq(breaks.id, id))
}

import { eq } from 'drizzle-orm'
import type { Failure, Publication } from '../../shared/contracts/receipts.ts'
import { type Change, change } from '../change.ts'
import { subjectOf } from '../dispatches/move-children.ts'
import { type ChildRow, type PublicationRow, publications } from '../schema/index.ts'
import type { Db, Store } from '../store.ts'
import { type Intent, settleIntent } from './intents.ts'

export async function openPublication(change: Change, child: ChildRow): Promise<void> {
  const publication: Publication = { state: 'pending', pullRequest: null, error: null }
  await change.tx
    .insert(publications)
    .values({ childId: child.id, dispatchId: child.dispatchId, ...publication, wakeAt: change.now })
  change.record(subjectOf(child), { type: 'child.changed', data: { publication } })
  change.wake({ queue: 'forge', id: child.id })
}

export async function findPublication(db: Db, childId: string): Promise<PublicationRow | undefined> {
  const [row] = await db.select().from(publications).where(eq(publications.childId, childId))
  return row
}

export type PublicationTry =
  | { state: 'published' }
  | { state: 'failed'; error: Failure; failures: number }
  | { state: 'pending'; error: Failure; failures: number; wakeAt: Date }

/** Records how a try ended, unless its intent has passed to another owner. */
export async function settlePublication(
  store: Store,
  child: ChildRow,
  intent: Intent,
  ended: PublicationTry,
) {
  await change(store, [child.conversationId], async (change) => {
    if (!(await settleIntent(change.tx, intent, ended.state !== 'pending'))) return
    const row = { error: null, wakeAt: null, ...ended }
    await change.tx.update(publications).set(row).where(eq(publications.childId, child.id))
    const publication = { state: row.state, pullRequest: null, error: row.error }
    change.record(subjectOf(child), { type: 'child.changed', data: { publication } })
  })
}

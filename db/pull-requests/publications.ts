import { and, eq, isNull } from 'drizzle-orm'
import type { Publication } from '../../shared/contracts/receipts.ts'
import { wakeClaim } from '../forges/claims.ts'
import { type ChildRow, children, type PublicationRow, publications } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { type ChildRef, subjectOf } from '../store/change.ts'
import { only } from '../store/sql.ts'
import type { Db } from '../store/store.ts'
import { requestSync } from '../sync-jobs/sync-jobs.ts'
import { lookAgain } from './look-again.ts'

export async function openPublication(change: Change, child: ChildRef): Promise<void> {
  const publication: Publication = { state: 'pending', pullRequest: null, error: null }
  await change.tx
    .insert(publications)
    .values({ childId: child.id, dispatchId: child.dispatchId, ...publication })
  change.record(subjectOf(child), { type: 'child.changed', data: { publication } })
  await requestSync(change, 'forge', child.id)
}

export async function findPublication(db: Db, childId: string): Promise<PublicationRow | undefined> {
  const [row] = await db.select().from(publications).where(eq(publications.childId, childId))
  return row
}

export async function updatePublication(change: Change, child: ChildRef, patch: Partial<Publication>) {
  const { state, pullRequest, error } = only(
    await change.tx.update(publications).set(patch).where(eq(publications.childId, child.id)).returning(),
  )
  change.record(subjectOf(child), {
    type: 'child.changed',
    data: { publication: { state, pullRequest, error } },
  })
}

/** Ends a publication, and tells whatever waits for it: its claim, its pull request, and those stacked on that. */
export async function settlePublication(
  change: Change,
  child: ChildRow,
  error: Publication['error'],
  state: Publication['state'],
): Promise<void> {
  await updatePublication(change, child, { state, error })
  if (child.issue) await wakeClaim(change, child.id)
  if (!child.pullRequestId) return
  await lookAgain(change, child.pullRequestId)
  const waiting = await change.tx
    .select({ id: children.id })
    .from(publications)
    .innerJoin(children, eq(children.id, publications.childId))
    .where(
      and(
        eq(publications.dispatchId, child.dispatchId),
        eq(publications.state, 'pending'),
        isNull(children.pullRequestId),
      ),
    )
  for (const { id } of waiting) await requestSync(change, 'forge', id)
  change.wake({ queue: 'admission' })
}

import { and, desc, eq, isNotNull } from 'drizzle-orm'
import type { Evidence } from '../../shared/contracts/evidence.ts'
import type { ChildResult, Failure } from '../../shared/contracts/receipts.ts'
import { artifactOf } from '../../shared/evidence.ts'
import { findCheckpoint } from '../blobs/restore-work.ts'
import type { Change } from '../change.ts'
import { moveChildren, subjectOf } from '../dispatches/move-children.ts'
import { getChildRow } from '../dispatches/read-children.ts'
import { openPublication } from '../pull-requests/publications.ts'
import { attempts, type ChildRow, children, type LeaseRow, leases } from '../schema/index.ts'
import type { Db } from '../store.ts'

export async function findAttempt(db: Db, id: string) {
  const [row] = await db.select().from(attempts).where(eq(attempts.id, id))
  return row
}

/** What a peer last returned for a child, or for one that it continues. */
async function findReturned(db: Db, { id, continues }: ChildRow): Promise<LeaseRow['outcome']> {
  const [lease] = await db
    .select()
    .from(leases)
    .where(and(eq(leases.childId, id), isNotNull(leases.returned)))
    .orderBy(desc(leases.generation))
  return lease?.outcome ?? (continues ? findReturned(db, await getChildRow(db, continues)) : null)
}

/** Records what a lease's end amounts to. A host that validated a peer's work does not become its author. */
export async function judgeEvidence(
  change: Change,
  child: ChildRow,
  lease: LeaseRow,
  { status, decidedBy }: Pick<Evidence, 'status' | 'decidedBy'>,
): Promise<void> {
  const { tx } = change
  const isCheck = child.forPeers && !lease.peer
  const outcome = isCheck ? await findReturned(tx, child) : lease.outcome
  const binding = (outcome?.kind === 'worked' && outcome.binding) || null
  const manifest = binding && (await findCheckpoint(tx, child.id))?.manifest
  const agent = isCheck ? (child.authors.at(-1) ?? null) : lease.peer
  const evidence = {
    status,
    agent,
    binding,
    artifact: manifest ? artifactOf(lease.attemptId) : null,
    decidedBy,
  }
  await storeEvidence(change, child, evidence, manifest ? [manifest.start, manifest.head] : null)
}

export async function storeEvidence(
  change: Change,
  child: ChildRow,
  evidence: Evidence,
  span: [string, string] | null,
): Promise<void> {
  await change.tx
    .update(attempts)
    .set({ evidence, span })
    .where(eq(attempts.id, child.attemptId ?? ''))
  change.record(subjectOf(child), { type: 'evidence.judged', data: evidence })
}

/** The one way in which a child completes, and its attempt's usage becomes productive. */
export async function acceptAttempt(change: Change, child: ChildRow, result: ChildResult): Promise<void> {
  await closeAttempt(change, child, null)
  await moveChildren(change, [child], { state: 'completed', result }, { offer: null })
  if (result.branch) await openPublication(change, child)
}

export async function closeAttempt(change: Change, child: ChildRow, error: Failure | null): Promise<void> {
  const manifest = (await findCheckpoint(change.tx, child.id))?.manifest
  const workedMs = manifest?.attemptId === child.attemptId ? manifest.workedMs : 0
  await change.tx
    .update(attempts)
    .set({ accepted: !error, error, workedMs })
    .where(eq(attempts.id, child.attemptId ?? ''))
  if (child.alreadyDone && error)
    await change.tx.update(children).set({ alreadyDone: null }).where(eq(children.id, child.id))
  change.record(subjectOf(child), { type: 'attempt.judged', data: { attempt: child.attempt, error } })
}

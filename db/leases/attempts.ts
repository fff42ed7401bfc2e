import { and, desc, eq, isNotNull } from 'drizzle-orm'
import type { Evidence } from '../../shared/contracts/evidence.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { artifactOf } from '../../shared/lifecycle/evidence.ts'
import { findCheckpoint } from '../checkpoints/restore-work.ts'
import { attempts, type ChildRow, type LeaseRow, leases } from '../schema/index.ts'
import type { Change, ChildRef } from '../store/change.ts'
import { subjectOf } from '../store/change.ts'
import { getChildRow } from '../store/rows.ts'
import type { Db } from '../store/store.ts'

/** What a peer last returned for a child, or for one that it continues. */
async function findReturned(db: Db, { id, continues }: ChildRow): Promise<LeaseRow['outcome']> {
  const [lease] = await db
    .select()
    .from(leases)
    .where(and(eq(leases.childId, id), isNotNull(leases.returned)))
    .orderBy(desc(leases.generation))
  return lease?.outcome ?? (continues ? findReturned(db, await getChildRow(db, continues)) : null)
}

type Judged = Pick<Evidence, 'status' | 'decidedBy'>
type Attempted = ChildRef & Pick<ChildRow, 'attempt' | 'attemptId'>

/** Records what a lease's end amounts to. A host that validated a peer's work does not become its author. */
export async function recordEvidence(
  change: Change,
  lease: LeaseRow,
  { status, decidedBy }: Judged,
): Promise<void> {
  const { tx } = change
  const child = await getChildRow(tx, lease.childId)
  const isOfPeer = child.forPeers && !lease.peer
  const outcome = isOfPeer ? await findReturned(tx, child) : lease.outcome
  const binding = (outcome?.kind === 'worked' && outcome.binding) || null
  const manifest = binding && (await findCheckpoint(tx, child.id))?.manifest
  const agent = isOfPeer ? (child.authors.at(-1) ?? null) : lease.peer
  const evidence = {
    status,
    agent,
    binding,
    artifact: manifest ? artifactOf(lease.attemptId) : null,
    decidedBy,
  }
  await tx
    .update(attempts)
    .set({ evidence, span: manifest ? [manifest.start, manifest.head] : null })
    .where(eq(attempts.id, lease.attemptId))
  change.record(lease, { type: 'evidence.judged', data: evidence })
}

export async function decideEvidence(
  change: Change,
  child: Attempted,
  { status, decidedBy }: Judged,
): Promise<void> {
  const before = (await findAttempt(change.tx, child.attemptId ?? ''))?.evidence
  if (!before) throw new Error(`The child ${child.id} has no evidence to decide on.`)
  const evidence = { ...before, status, decidedBy }
  await change.tx
    .update(attempts)
    .set({ evidence })
    .where(eq(attempts.id, child.attemptId ?? ''))
  change.record(subjectOf(child), { type: 'evidence.judged', data: evidence })
}

export async function closeAttempt(change: Change, child: Attempted, error: Failure | null): Promise<void> {
  const manifest = (await findCheckpoint(change.tx, child.id))?.manifest
  const workedMs = manifest?.attemptId === child.attemptId ? manifest.workedMs : 0
  await change.tx
    .update(attempts)
    .set({ accepted: !error, error, workedMs })
    .where(eq(attempts.id, child.attemptId ?? ''))
  change.record(subjectOf(child), { type: 'attempt.judged', data: { attempt: child.attempt, error } })
}

export async function findAttempt(db: Db, id: string) {
  const [row] = await db.select().from(attempts).where(eq(attempts.id, id))
  return row
}

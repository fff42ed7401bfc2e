import { eq } from 'drizzle-orm'
import type { ChildResult, Failure } from '../../shared/contracts/receipts.ts'
import type { Retry } from '../../shared/planning/retry.ts'
import { findCheckpoint } from '../blobs/restore-work.ts'
import { type Change, change } from '../change.ts'
import { stopSubChildren } from '../dispatches/cancel.ts'
import { addDecisions } from '../dispatches/decisions.ts'
import { addSubChildren } from '../dispatches/delegate.ts'
import { moveChildren, subjectOf } from '../dispatches/move-children.ts'
import { getChildRow } from '../dispatches/read-children.ts'
import { getDispatchRow } from '../dispatches/read-dispatches.ts'
import { noteOutcome } from '../hosts/health.ts'
import { openPublication } from '../pull-requests/publications.ts'
import { attempts, type ChildRow, type LeaseRow } from '../schema/index.ts'
import type { Store } from '../store.ts'

export type Verdict =
  | { kind: 'accept'; result: ChildResult }
  | { kind: 'reject'; error: Failure; result: ChildResult | null; retry: Retry | undefined }
  /** The attempt goes on, from its checkpoint, under another lease. With a `handover`, its sub-tasks come first. */
  | { kind: 'continue'; hostLost: boolean; handover?: { deadlineMs: number } | undefined }

/** Applies the verdict on a released lease, once. A cancel that came in while it was being reached wins over it. */
export async function settleLease(store: Store, lease: LeaseRow, verdict: Verdict): Promise<void> {
  await change(store, [lease.conversationId], async (change) => {
    const child = await getChildRow(change.tx, lease.childId)
    if (child.leaseId !== lease.id) return
    // Even for a child that ends here, since its conversation expects them when it is resumed.
    const handover = verdict.kind === 'continue' && verdict.handover
    if (handover) await addSubChildren(change, child, lease, handover.deadlineMs)
    const { cancelMode } = await getDispatchRow(change.tx, child.dispatchId)
    if (handover && (child.cancelRequested || cancelMode)) await stopSubChildren(change, child)
    await noteOutcome(change, lease)
    if (child.cancelRequested) {
      // Work that could not be stored is the one thing that a cancel must not hide.
      const isUnsaved = verdict.kind === 'reject' && verdict.error.code === 'checkpoint_failed'
      return moveChildren(change, [child], {
        state: 'cancelled',
        error: isUnsaved ? verdict.error : child.cancelCause,
      })
    }

    if (verdict.kind === 'accept') {
      await closeAttempt(change, child, lease, null)
      await moveChildren(change, [child], { state: 'completed', result: verdict.result })
      if (verdict.result.branch) await openPublication(change, child)
      return
    }
    let next: Partial<ChildRow> = {
      hostLosses: child.hostLosses + Number(verdict.kind === 'continue' && verdict.hostLost),
    }
    if (verdict.kind === 'reject') {
      const { error, result, retry } = verdict
      await closeAttempt(change, child, lease, error)
      if (!retry) return moveChildren(change, [child], { state: 'failed', error, result })
      const { profile, model, feedback, avoidsHost, decision } = retry
      await addDecisions(change, [{ childId: child.id, ...decision }])
      next = { attemptId: null, profile, model, feedback, avoidHostId: avoidsHost ? lease.hostId : null }
    }
    const state = cancelMode === 'drain' ? 'cancelled' : 'queued'
    await moveChildren(change, [child], { state }, { ...next, leaseId: null, wakeAt: null })
    change.wake({ queue: 'admission' })
  })
}

async function closeAttempt(
  change: Change,
  child: ChildRow,
  lease: LeaseRow,
  error: Failure | null,
): Promise<void> {
  const manifest = (await findCheckpoint(change.tx, child.id))?.manifest
  const workedMs = manifest?.attemptId === lease.attemptId ? manifest.workedMs : 0
  await change.tx
    .update(attempts)
    .set({ accepted: !error, error, workedMs })
    .where(eq(attempts.id, lease.attemptId))
  change.record(subjectOf(child), { type: 'attempt.judged', data: { attempt: child.attempt, error } })
}

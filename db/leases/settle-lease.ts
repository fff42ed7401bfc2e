import { eq } from 'drizzle-orm'
import type { ChildResult, Failure } from '../../shared/contracts/receipts.ts'
import { type Change, change } from '../change.ts'
import { moveChildren, subjectOf } from '../dispatches/move-children.ts'
import { getChildRow } from '../dispatches/read-children.ts'
import { getDispatchRow } from '../dispatches/read-dispatches.ts'
import { openPublication } from '../pull-requests/publications.ts'
import { attempts, type ChildRow, type LeaseRow } from '../schema/index.ts'
import type { Store } from '../store.ts'

export type Verdict =
  | { kind: 'accept'; result: ChildResult }
  | { kind: 'reject'; error: Failure; result: ChildResult | null; retry: boolean }
  /** The attempt goes on, from its checkpoint, under another lease. */
  | { kind: 'continue'; hostLost: boolean }

/** Applies the verdict on a released lease, once. A cancel that came in while it was being reached wins over it. */
export async function settleLease(store: Store, lease: LeaseRow, verdict: Verdict): Promise<void> {
  await change(store, [lease.conversationId], async (change) => {
    const child = await getChildRow(change.tx, lease.childId)
    if (child.leaseId !== lease.id) return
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
    if (verdict.kind === 'reject') {
      const { error, result, retry } = verdict
      await closeAttempt(change, child, lease, error)
      if (!retry) return moveChildren(change, [child], { state: 'failed', error, result })
    }
    const { cancelMode } = await getDispatchRow(change.tx, child.dispatchId)
    const next =
      verdict.kind === 'reject'
        ? { attemptId: null, feedback: verdict.error }
        : { hostLosses: child.hostLosses + Number(verdict.hostLost) }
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
  await change.tx.update(attempts).set({ accepted: !error, error }).where(eq(attempts.id, lease.attemptId))
  change.record(subjectOf(child), { type: 'attempt.judged', data: { attempt: child.attempt, error } })
}

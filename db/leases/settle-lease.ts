import { awaitingAcceptance, awaitingAnswer } from '../../shared/blockers.ts'
import type { ChildResult, Failure } from '../../shared/contracts/receipts.ts'
import { statusOf } from '../../shared/evidence.ts'
import type { Retry } from '../../shared/planning/retry.ts'
import { change } from '../change.ts'
import { stopSubChildren } from '../dispatches/cancel.ts'
import { addDecisions } from '../dispatches/decisions.ts'
import { addSubChildren } from '../dispatches/delegate.ts'
import { moveChildren } from '../dispatches/move-children.ts'
import { endStreak, noteFailure } from '../dispatches/pause.ts'
import { putQuestion } from '../dispatches/questions.ts'
import { getChildRow } from '../dispatches/read-children.ts'
import { getDispatchRow } from '../dispatches/read-dispatches.ts'
import { noteOutcome } from '../hosts/health.ts'
import type { ChildRow, LeaseRow } from '../schema/index.ts'
import type { Store } from '../store.ts'
import { acceptAttempt, closeAttempt, judgeEvidence } from './attempts.ts'

export type Verdict =
  | { kind: 'accept'; result: ChildResult }
  | { kind: 'reject'; error: Failure; result: ChildResult | null; retry: Retry | undefined }
  /** The attempt goes on, from its checkpoint, under another lease. With a `handover`, its sub-tasks and its question come first. */
  | { kind: 'continue'; hostLost: boolean; handover?: { deadlineMs: number } | undefined; stage?: 'check' }

/** Applies the verdict on a released lease, once. A cancel that came in while it was being reached wins over it. */
export async function settleLease(
  store: Store,
  lease: LeaseRow,
  verdict: Verdict,
  pauseAfter: number | null,
): Promise<void> {
  await change(store, [lease.conversationId], async (change) => {
    const child = await getChildRow(change.tx, lease.childId)
    if (child.leaseId !== lease.id) return
    // Even for a child that ends here, since its conversation expects them when it is resumed.
    const handover = verdict.kind === 'continue' && verdict.handover
    if (handover && lease.delegations) await addSubChildren(change, child, lease, handover.deadlineMs)
    const question = handover && lease.question ? await putQuestion(change, child, lease.question) : undefined
    const dispatch = await getDispatchRow(change.tx, child.dispatchId)
    const { cancelMode, acceptance } = dispatch
    if (handover && (child.cancelRequested || cancelMode)) await stopSubChildren(change, child)
    await noteOutcome(change, lease)
    if (child.cancelRequested) {
      await judgeEvidence(change, child, lease, { status: 'cancelled', decidedBy: null })
      // Work that could not be stored is the one thing that a cancel must not hide.
      const isUnsaved = verdict.kind === 'reject' && verdict.error.code === 'checkpoint_failed'
      return moveChildren(change, [child], {
        state: 'cancelled',
        error: isUnsaved ? verdict.error : child.cancelCause,
      })
    }

    const isManual = acceptance === 'manual' && child.parentId === null
    if (verdict.kind !== 'continue' || verdict.hostLost || (lease.peer && !lease.outcome)) {
      const status = statusOf(lease.outcome, verdict.kind === 'reject' ? verdict.error : undefined)
      await judgeEvidence(change, child, lease, {
        status,
        decidedBy: status === 'aligned' && !isManual ? 'checks' : null,
      })
    }
    if (verdict.kind === 'accept') {
      const { result } = verdict
      if (child.parentId === null) await endStreak(change, dispatch)
      if (!isManual) return acceptAttempt(change, child, result)
      const facts = {
        state: 'queued',
        blockedBy: awaitingAcceptance,
        result: { ...result, branch: null },
      } as const
      return moveChildren(change, [child], facts, {
        stage: 'acceptance',
        offer: result,
        leaseId: null,
        wakeAt: null,
      })
    }
    const stage = verdict.kind === 'continue' ? verdict.stage : undefined
    let next: Partial<ChildRow> = {
      hostLosses: child.hostLosses + Number(verdict.kind === 'continue' && verdict.hostLost),
      stage: stage ?? child.stage,
    }
    if (verdict.kind === 'reject') {
      const { error, result, retry } = verdict
      await closeAttempt(change, child, error)
      if (!retry) {
        await noteFailure(change, dispatch, child, error, pauseAfter)
        return moveChildren(change, [child], { state: 'failed', error, result })
      }
      const { profile, model, feedback, avoidsHost, decision } = retry
      await addDecisions(change, [{ childId: child.id, ...decision }])
      next = {
        attemptId: null,
        stage: 'work',
        profile,
        model,
        feedback,
        avoidHostId: avoidsHost ? lease.hostId : null,
      }
    }
    // Whatever it did outside may be done again, so the operator is asked again.
    const mayRepeat =
      verdict.kind === 'reject' || (!handover && next.stage === 'work' && child.state !== 'provisioning')
    if (mayRepeat) next.approvedAt = null
    const state = cancelMode === 'drain' && !stage ? 'cancelled' : 'queued'
    const blockedBy = question && state === 'queued' ? awaitingAnswer(question) : null
    await moveChildren(change, [child], { state, blockedBy }, { ...next, leaseId: null, wakeAt: null })
    change.wake({ queue: 'admission' })
  })
}

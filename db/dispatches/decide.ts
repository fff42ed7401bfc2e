import { and, eq, isNull, notInArray, or } from 'drizzle-orm'
import type { Decided } from '../../shared/contracts/peers.ts'
import { conflict } from '../../shared/errors.ts'
import { FINAL_STATES, isFinal } from '../../shared/lifecycle.ts'
import { acceptAttempt, closeAttempt, findAttempt, storeEvidence } from '../leases/attempts.ts'
import { children } from '../schema/index.ts'
import type { Store } from '../store.ts'
import { changeChild } from './change-locked.ts'
import { moveChildren, subjectOf } from './move-children.ts'
import { getDispatchRow } from './read-dispatches.ts'

/** Lets a production action start, with the parts that it was split into. */
export async function approveChild(store: Store, id: string): Promise<void> {
  await changeChild(store, id, async (change, child) => {
    if (child.terms.action !== 'production')
      throw conflict('no_approval_needed', 'It is not a production action.')
    if (child.approvedAt) return
    if (isFinal(child.state)) throw conflict('child_final', `The child is already ${child.state}.`)
    const isCovered = or(eq(children.id, id), and(eq(children.parentId, id), eq(children.level, child.level)))
    const approved = await change.tx
      .update(children)
      .set({ approvedAt: change.now })
      .where(and(isCovered, isNull(children.approvedAt), notInArray(children.state, [...FINAL_STATES])))
      .returning()
    for (const one of approved) change.record(subjectOf(one), { type: 'approval.given', data: {} })
    change.wake({ queue: 'admission' })
  })
}

/** Accepts aligned evidence, or with a `reason` turns it down. Accepting what is accepted changes nothing. */
export async function decideEvidence(
  store: Store,
  id: string,
  decided: Decided,
  decidedBy: string,
): Promise<void> {
  await changeChild(store, id, async (change, child) => {
    const { state, offer, attemptId } = child
    if ((decided.attempt ?? child.attempt) !== child.attempt) {
      throw conflict('stale_attempt', `The child is at attempt ${child.attempt}, not ${decided.attempt}.`)
    }
    if (state === 'completed' && !('reason' in decided)) return
    const attempt = attemptId && state === 'queued' ? await findAttempt(change.tx, attemptId) : undefined
    if (!offer || attempt?.evidence?.status !== 'aligned') {
      throw conflict(
        'nothing_to_accept',
        `The child is ${state}, and has no aligned evidence that waits for a decision.`,
      )
    }
    const status = 'reason' in decided ? 'rejected' : 'aligned'
    await storeEvidence(change, child, { ...attempt.evidence, status, decidedBy }, attempt.span)
    if (!('reason' in decided)) return acceptAttempt(change, child, offer)

    const error = { code: 'not_accepted', message: decided.reason }
    await closeAttempt(change, child, error)
    const next = {
      stage: 'work',
      offer: null,
      attemptId: null,
      feedback: error,
      ...(decided.retry && { approvedAt: null }),
    } as const
    const isDraining = (await getDispatchRow(change.tx, child.dispatchId)).cancelMode !== null
    if (!decided.retry) return moveChildren(change, [child], { state: 'failed', error }, next)
    await moveChildren(change, [child], { state: isDraining ? 'cancelled' : 'queued', result: null }, next)
    change.wake({ queue: 'admission' })
  })
}

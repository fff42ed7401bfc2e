import { eq } from 'drizzle-orm'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { addFailure } from '../../shared/planning/streak.ts'
import type { Change } from '../change.ts'
import { callBacklog } from '../forges/backlogs.ts'
import { type ChildRow, type DispatchRow, dispatches } from '../schema/index.ts'
import type { Store } from '../store.ts'
import { changeDispatch } from './change-locked.ts'

async function setStreak(
  change: Change,
  dispatch: DispatchRow,
  next: Pick<DispatchRow, 'streak' | 'pausedBy'>,
) {
  const { id, conversationId } = dispatch
  await change.tx.update(dispatches).set(next).where(eq(dispatches.id, id))
  if (next.pausedBy === dispatch.pausedBy) return
  change.record(
    { conversationId, dispatchId: id },
    { type: 'pause.changed', data: { pausedBy: next.pausedBy } },
  )
  change.wake({ queue: 'admission' })
  await callBacklog(change, id)
}

export async function noteFailure(
  change: Change,
  dispatch: DispatchRow,
  child: ChildRow,
  error: Failure,
  limit: number | null,
) {
  if (child.parentId !== null || dispatch.pausedBy) return
  await setStreak(change, dispatch, { pausedBy: null, ...addFailure(dispatch.streak, error, limit) })
}

/** Failures can be quicker than successes, so work that passes ends a pause too. */
export async function endStreak(change: Change, dispatch: DispatchRow): Promise<void> {
  if (dispatch.streak) await setStreak(change, dispatch, { streak: null, pausedBy: null })
}

export async function unpause(store: Store, id: string): Promise<void> {
  await changeDispatch(store, id, async (change, dispatch) => {
    if (dispatch.pausedBy) await endStreak(change, dispatch)
  })
}

import { eq } from 'drizzle-orm'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { addFailure } from '../../shared/lifecycle/streak.ts'
import { wakeBacklog } from '../forges/backlogs.ts'
import { type DispatchRow, dispatches } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { changeDispatch } from '../store/change.ts'
import { getDispatchRow } from '../store/rows.ts'
import type { Store } from '../store/store.ts'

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
  await wakeBacklog(change, id)
}

export async function countFailure(change: Change, dispatchId: string, error: Failure, limit: number | null) {
  const dispatch = await getDispatchRow(change.tx, dispatchId)
  if (!dispatch.pausedBy)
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

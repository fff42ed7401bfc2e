import { and, eq, inArray, notInArray } from 'drizzle-orm'
import type { CancelMode } from '../../shared/contracts/dispatch-request.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { FINAL_STATES, isFinal } from '../../shared/lifecycle.ts'
import type { Change } from '../change.ts'
import { updateBacklog } from '../forges/backlogs.ts'
import { findProof } from '../forges/proofs.ts'
import { askToStop, getLease, releaseLease } from '../leases/leases.ts'
import { type ChildRow, children, dispatches } from '../schema/index.ts'
import type { Store } from '../store.ts'
import { changeChild, changeDispatch } from './change-locked.ts'
import { moveChildren } from './move-children.ts'
import { getChildRow } from './read-children.ts'

/** Cancelling what is already final changes nothing. A drain can be turned into a full cancel, but not back. */
export async function cancelDispatch(store: Store, id: string, mode: CancelMode): Promise<void> {
  await changeDispatch(store, id, async (change, { conversationId, state, cancelMode }) => {
    const { tx } = change
    if (isFinal(state) || cancelMode === 'checkpoint' || cancelMode === mode) return
    await tx.update(dispatches).set({ cancelMode: mode }).where(eq(dispatches.id, id))
    change.record(
      { conversationId, dispatchId: id },
      { type: 'dispatch.changed', data: { cancelMode: mode } },
    )
    await updateBacklog(change, { id, conversationId }, { isOpen: false })
    const proof = await findProof(tx, id)
    if (proof) await stopChild(change, proof.id, null)
    const live = await tx
      .select()
      .from(children)
      .where(and(eq(children.dispatchId, id), notInArray(children.state, [...FINAL_STATES])))
    const isSpared = ({ state, stage, attempt }: ChildRow) =>
      mode === 'drain' &&
      (state === 'running' || state === 'checkpointing' || (stage !== 'work' && attempt > 0))
    await cancelChildren(
      change,
      live.filter((child) => !isSpared(child)),
    )
  })
}

export async function cancelChild(store: Store, id: string): Promise<void> {
  await changeChild(store, id, (change) => stopChild(change, id, null))
}

/** Cancels a child unless it is final. `cause` becomes its error. */
export async function stopChild(change: Change, id: string, cause: Failure | null): Promise<void> {
  const child = await getChildRow(change.tx, id)
  if (!isFinal(child.state) && !child.cancelRequested) await cancelChildren(change, [child], cause)
}

/** Cancels what is left of the tasks that a child was split into or has delegated. Each of them does the same in its turn. */
export async function stopSubChildren(change: Change, { id, taskId }: ChildRow): Promise<void> {
  const isLive = and(
    eq(children.parentId, id),
    notInArray(children.state, [...FINAL_STATES]),
    eq(children.cancelRequested, false),
  )
  const live = await change.tx.select().from(children).where(isLive)
  if (live.length > 0)
    await cancelChildren(change, live, {
      code: 'parent_cancelled',
      message: `"${taskId}", which it works for, was cancelled.`,
    })
}

/** A child that no host holds ends now. Any other ends once its host has saved its work and let go. */
async function cancelChildren(
  change: Change,
  rows: readonly ChildRow[],
  cause: Failure | null = null,
): Promise<void> {
  const idle: ChildRow[] = []
  const held: string[] = []
  for (const child of rows) {
    const lease = child.leaseId ? await getLease(change.tx, child.leaseId) : undefined
    // A peer has no checkpoint to take, so it is fenced at once.
    if (lease?.state === 'reserved' || (lease?.state === 'granted' && lease.peer))
      await releaseLease(change, lease, 'cancelled')
    else if (lease) await askToStop(change, lease, 'cancelled')
    if (!lease || lease.state === 'reserved') idle.push(child)
    else held.push(child.id)
  }
  await moveChildren(change, idle, { state: 'cancelled', ...(cause && { error: cause }) })
  await change.tx
    .update(children)
    .set({ cancelRequested: true, ...(cause && { cancelCause: cause }) })
    .where(inArray(children.id, held))
}

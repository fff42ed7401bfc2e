import { randomUUID } from 'node:crypto'
import { and, eq, isNull } from 'drizzle-orm'
import type { CancelMode } from '../../shared/contracts/dispatch-request.ts'
import type { Decided } from '../../shared/contracts/peers.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { findProof, updateBacklog } from '../forges/backlogs.ts'
import { stopWatch } from '../forges/watches.ts'
import { readSteering } from '../leases/steering.ts'
import { noteAct } from '../receipts/acts.ts'
import { children, dispatches } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { changeChild, changeDispatch, subjectOf } from '../store/change.ts'
import { getDispatchRow } from '../store/rows.ts'
import type { Store } from '../store/store.ts'
import { apply, cancelWhere } from './apply.ts'

/** Cancelling what is already final changes nothing. A drain can be turned into a full cancel, but not back. */
export async function cancelDispatch(store: Store, id: string, mode: CancelMode): Promise<void> {
  await changeDispatch(store, id, async (change, { conversationId, state, cancelMode, watchId, origin }) => {
    const { tx } = change
    if (isFinal(state) || cancelMode === 'checkpoint' || cancelMode === mode) return
    await tx.update(dispatches).set({ cancelMode: mode }).where(eq(dispatches.id, id))
    change.record(
      { conversationId, dispatchId: id },
      { type: 'dispatch.changed', data: { cancelMode: mode } },
    )
    await noteAct(change, { conversationId, dispatchId: id }, 'cancelled')
    // Its watch would take the same issues again at once.
    if (watchId && !origin) await stopWatch(change, watchId)
    await updateBacklog(change, { id, conversationId }, { isOpen: false })
    const proof = await findProof(tx, id)
    if (proof) await stopChild(change, proof.id, null)
    await cancelWhere(change, eq(children.dispatchId, id), { mode, cause: null })
  })
}

export const cancelChild = (store: Store, id: string) =>
  changeChild(store, id, async (change, child) => {
    if (!isFinal(child.state)) await noteAct(change, subjectOf(child), 'cancelled')
    await stopChild(change, id, null)
  })

/** Cancels a child unless it is final. `cause` becomes its error. */
export const stopChild = (change: Change, id: string, cause: Failure | null) =>
  cancelWhere(change, eq(children.id, id), { cause })

/** Lets a production action start, with the parts that it was split into. */
export const approveChild = (store: Store, id: string) =>
  changeChild(store, id, async (change, child) => {
    const isPart = and(
      eq(children.parentId, id),
      eq(children.level, child.level),
      isNull(children.finishedAt),
    )
    const parts = await change.tx.select().from(children).where(isPart)
    for (const one of [child, ...parts]) await apply(change, one, { type: 'approved', at: change.now })
  })

/** Accepts work that waits for that, or with a `reason` turns it down. */
export const decideAcceptance = (store: Store, id: string, { attempt, ...decided }: Decided) =>
  changeChild(store, id, async (change, child) => {
    const { by = 'operator' } = change
    const { cancelMode } = await getDispatchRow(change.tx, child.dispatchId)
    await apply(
      change,
      child,
      'reason' in decided
        ? { type: 'rejected', by, attempt, cancelMode, ...decided }
        : { type: 'accepted', by, attempt },
    )
  })

/** With the same `id` again, nothing changes. With a `question`, it answers no other. */
export const answerChild = (
  store: Store,
  childId: string,
  { id = randomUUID(), content, question }: { id?: string; content: string; question?: string },
) =>
  changeChild(store, childId, async (change, child) => {
    const isRepeat = (await readSteering(change.tx, [childId]))(childId).some((message) => message.id === id)
    if (isRepeat) return
    if (question !== undefined && child.question && child.question.text !== question)
      throw new OxfleetError(
        'question_changed',
        `That question has been answered. It now asks: ${child.question.text}`,
      )
    await apply(change, child, { type: 'answered', answer: { id, content } })
  })

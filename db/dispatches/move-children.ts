import { and, inArray, notInArray, sql } from 'drizzle-orm'
import type { ChildFacts } from '../../shared/contracts/events.ts'
import { canMove, FINAL_STATES, isFinal, type State } from '../../shared/lifecycle.ts'
import type { Change, Subject } from '../change.ts'
import { type ChildRow, children, computers } from '../schema/index.ts'
import { inChunks } from '../store.ts'

export type ChildRef = Pick<ChildRow, 'id' | 'dispatchId' | 'conversationId' | 'state'>

export const subjectOf = (child: Omit<ChildRef, 'state'>): Subject => ({
  conversationId: child.conversationId,
  dispatchId: child.dispatchId,
  childId: child.id,
})

type Facts = Partial<Pick<ChildFacts, 'blockedBy' | 'attempt' | 'result' | 'error'>> & { state: State }
type Bookkeeping = Partial<
  Pick<
    ChildRow,
    | 'attemptId'
    | 'leaseId'
    | 'hostLosses'
    | 'feedback'
    | 'wakeAt'
    | 'profile'
    | 'model'
    | 'wire'
    | 'wish'
    | 'avoidHostId'
    | 'isDeferred'
    | 'stage'
    | 'approvedAt'
    | 'question'
    | 'offer'
    | 'authors'
  >
>

/** The only way that a child's state is written. `rows` must have been read inside this change. */
export async function moveChildren(
  change: Change,
  rows: readonly ChildRef[],
  given: Facts,
  bookkeeping: Bookkeeping = {},
): Promise<void> {
  const { tx, now } = change
  const facts = { blockedBy: null, ...given }
  const ends = isFinal(facts.state)
  for (const child of rows) {
    if (isFinal(child.state) || (child.state !== facts.state && !canMove(child.state, facts.state))) {
      throw new Error(`Child ${child.id} cannot move from ${child.state} to ${facts.state}.`)
    }
    change.record(subjectOf(child), { type: 'child.changed', data: facts })
    if (ends) change.wake({ queue: 'children', id: child.id })
  }
  for (const ids of inChunks(rows.map(({ id }) => id))) {
    await tx
      .update(children)
      .set({
        ...facts,
        ...bookkeeping,
        ...(facts.state === 'running' && { startedAt: sql`coalesce(started_at, ${now.toISOString()})` }),
        ...(ends && { finishedAt: now, wakeAt: now, leaseId: null }),
      })
      .where(and(inArray(children.id, ids), notInArray(children.state, [...FINAL_STATES])))
    if (ends) await tx.update(computers).set({ state: 'destroyed' }).where(inArray(computers.childId, ids))
  }
  if (ends && rows.length > 0) change.wake({ queue: 'admission' })
}

import { randomUUID } from 'node:crypto'
import { inArray } from 'drizzle-orm'
import type { Steering } from '../../shared/contracts/events.ts'
import { OxfleetError } from '../../shared/errors.ts'
import { isFinal } from '../../shared/lifecycle.ts'
import { change } from '../change.ts'
import { getLease } from '../leases/leases.ts'
import { type ChildRow, steering } from '../schema/index.ts'
import type { Db, Store } from '../store.ts'
import { subjectOf } from './move-children.ts'
import { getChildRow } from './read-children.ts'

/**
 * Stores a message for a child's harness. Every lease is given them all, and passes on those that its conversation
 * lacks.
 */
export function steerChild(
  store: Store,
  { id, conversationId }: ChildRow,
  content: string,
): Promise<Steering> {
  return change(store, [conversationId], async (change) => {
    const child = await getChildRow(change.tx, id)
    if (isFinal(child.state)) {
      throw new OxfleetError('child_final', `The child is already ${child.state}.`, { status: 409 })
    }
    const message = { id: randomUUID(), content }
    await change.tx.insert(steering).values({ ...message, childId: id })
    change.record(subjectOf(child), { type: 'child.steered', data: message })
    const hostId = child.leaseId && (await getLease(change.tx, child.leaseId)).hostId
    if (hostId) change.alertHost(hostId)
    return message
  })
}

export async function readSteering(db: Db, childIds: string[]): Promise<(childId: string) => Steering[]> {
  const rows =
    childIds.length === 0
      ? []
      : await db.select().from(steering).where(inArray(steering.childId, childIds)).orderBy(steering.serial)
  return (childId) =>
    rows.filter((row) => row.childId === childId).map(({ id, content }) => ({ id, content }))
}

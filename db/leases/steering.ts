import { randomUUID } from 'node:crypto'
import { sql } from 'drizzle-orm'
import type { Steering } from '../../shared/contracts/events.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { type ChildRow, steering } from '../schema/index.ts'
import { type Change, type ChildRef, change, subjectOf } from '../store/change.ts'
import { getChildRow, getLease } from '../store/rows.ts'
import { uuids } from '../store/sql.ts'
import type { Db, Store } from '../store/store.ts'

/**
 * Stores a message for a child's harness. Every lease is given them all, and passes on those that its conversation
 * lacks.
 */
export function steerChild(
  store: Store,
  { id, conversationId }: ChildRow,
  { id: given = randomUUID(), content }: { id?: string; content: string },
): Promise<Steering> {
  return change(store, [conversationId], async (change) => {
    const child = await getChildRow(change.tx, id)
    if (isFinal(child.state)) {
      throw new OxfleetError('child_final', `The child is already ${child.state}.`)
    }
    const message = { id: given, content }
    await addSteering(change, child, message)
    const hostId = child.leaseId && (await getLease(change.tx, child.leaseId)).hostId
    if (hostId) change.alertHost(hostId)
    return message
  })
}

/** A message that the child has already is not added again. */
export async function addSteering(change: Change, child: ChildRef, message: Steering): Promise<void> {
  const added = await change.tx
    .insert(steering)
    .values({ ...message, childId: child.id })
    .onConflictDoNothing()
    .returning()
  if (added.length > 0) change.record(subjectOf(child), { type: 'child.steered', data: message })
}

export async function readSteering(db: Db, childIds: string[]): Promise<(childId: string) => Steering[]> {
  const rows =
    childIds.length === 0
      ? []
      : await db
          .select()
          .from(steering)
          .where(sql`${steering.childId} = any(${uuids(childIds)})`)
          .orderBy(steering.serial)
  return (childId) =>
    rows.filter((row) => row.childId === childId).map(({ id, content }) => ({ id, content }))
}

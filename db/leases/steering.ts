import { sql } from 'drizzle-orm'
import type { Steering } from '../../shared/contracts/events.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { noteAct } from '../receipts/acts.ts'
import { type ChildRow, output, steering } from '../schema/index.ts'
import { type Change, type ChildRef, subjectOf } from '../store/change.ts'
import { getLease } from '../store/rows.ts'
import { uuids } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

/**
 * Stores a message for a child's harness. Every lease is given them all, and passes on those that its conversation
 * lacks.
 */
export async function steerChild(change: Change, child: ChildRow, message: Steering): Promise<Steering> {
  if (isFinal(child.state)) throw new OxfleetError('child_final', `The child is already ${child.state}.`)
  if (await addSteering(change, child, message)) await noteAct(change, subjectOf(child), 'steered')
  const hostId = child.leaseId && (await getLease(change.tx, child.leaseId)).hostId
  if (hostId) change.alertHost(hostId)
  return message
}

/** Whether a message has got into the conversation of the child's harness. */
export const wasTold = async (db: Db, { id, dispatchId }: ChildRef, messageId: string): Promise<boolean> =>
  (await db.$count(
    output,
    sql`${output.dispatchId} = ${dispatchId} and ${output.childId} = ${id} and ${output.type} = 'harness.told' and ${output.data}->>'id' = ${messageId}`,
  )) > 0

/** A message that the child has already is not added again. */
export async function addSteering(change: Change, child: ChildRef, message: Steering): Promise<boolean> {
  const added = await change.tx
    .insert(steering)
    .values({ ...message, childId: child.id })
    .onConflictDoNothing()
    .returning()
  if (added.length > 0) change.record(subjectOf(child), { type: 'child.steered', data: message })
  return added.length > 0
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

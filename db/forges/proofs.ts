import { randomUUID } from 'node:crypto'
import { eq } from 'drizzle-orm'
import { type TaskDefaults, taskRequest } from '../../shared/contracts/dispatch-request.ts'
import { PROOF_TASK } from '../../shared/planning/proof-task.ts'
import type { Change } from '../change.ts'
import { addChildren } from '../dispatches/add-children.ts'
import { insertSuccessor } from '../dispatches/create-dispatch.ts'
import { getDispatchRow } from '../dispatches/read-dispatches.ts'
import { type ChildRow, children, dispatches } from '../schema/index.ts'
import type { Db } from '../store.ts'

/** The child that checks a backlog's base. It has a dispatch of its own, so that a backlog's children are all issues. */
export async function findProof(db: Db, backlogId: string): Promise<ChildRow | undefined> {
  const [row] = await db
    .select({ child: children })
    .from(dispatches)
    .innerJoin(children, eq(children.dispatchId, dispatches.id))
    .where(eq(dispatches.proves, backlogId))
  return row?.child
}

export async function beginProof(change: Change, backlogId: string, defaults: TaskDefaults): Promise<void> {
  const id = randomUUID()
  const own = {
    id,
    idempotencyKey: `proof ${id}`,
    proves: backlogId,
    goalId: null,
    acceptance: 'automatic' as const,
  }
  const dispatch = await insertSuccessor(change, await getDispatchRow(change.tx, backlogId), own)
  const task = { ...taskRequest.parse(PROOF_TASK), ...defaults, ...PROOF_TASK }
  await addChildren(change, dispatch, [{ task, position: 0 }])
}

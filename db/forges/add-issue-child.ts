import { and, eq, inArray } from 'drizzle-orm'
import type { Task } from '../../shared/contracts/dispatch-request.ts'
import type { IssueLink } from '../../shared/contracts/receipts.ts'
import type { Change } from '../change.ts'
import { addChildren } from '../dispatches/add-children.ts'
import { getDispatchRow } from '../dispatches/read-dispatches.ts'
import { type ClaimRow, children } from '../schema/index.ts'
import { updateClaim } from './claims.ts'

/** Turns a claim that has been won into a child. False when its dispatch has been cancelled meanwhile. */
export async function addIssueChild(
  change: Change,
  claim: ClaimRow,
  work: { task: Task; issue: IssueLink; baseCommit: string },
): Promise<boolean> {
  const { tx } = change
  const dispatch = await getDispatchRow(tx, claim.dispatchId)
  if (dispatch.cancelMode) return false
  const isSibling = eq(children.dispatchId, dispatch.id)
  const lowers = await tx
    .select({ taskId: children.taskId, id: children.id, wave: children.wave })
    .from(children)
    .where(and(isSibling, inArray(children.taskId, work.task.dependsOn)))
  const position = await tx.$count(children, isSibling)
  const ids = await addChildren(
    change,
    dispatch,
    [{ ...work, position, wave: 1 + Math.max(0, ...lowers.map(({ wave }) => wave)) }],
    new Map(lowers.map(({ taskId, id }) => [taskId, id])),
  )
  await updateClaim(change, dispatch, claim.id, { state: 'held', childId: ids.get(work.task.id) })
  return true
}

import type { Task } from '../../shared/contracts/dispatch-request.ts'
import { type TaskDefaults, taskRequest } from '../../shared/contracts/dispatch-request.ts'
import type { IssueLink } from '../../shared/contracts/receipts.ts'
import { PROOF_TASK } from '../../shared/planning/plan.ts'
import { updateClaim } from '../forges/claims.ts'
import { addChildren, listSiblings, positionAfter } from '../lifecycle/add-children.ts'
import type { ClaimRow } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { getDispatchRow } from '../store/rows.ts'
import { addSuccessor } from './create-dispatch.ts'

/** Turns a claim that has been won into a child. False when its dispatch has been cancelled meanwhile. */
export async function addIssueChild(
  change: Change,
  claim: ClaimRow,
  work: { task: Task; issue: IssueLink; baseCommit: string },
): Promise<boolean> {
  const { tx } = change
  const dispatch = await getDispatchRow(tx, claim.dispatchId)
  if (dispatch.cancelMode) return false
  const siblings = await listSiblings(tx, dispatch.id)
  const needed = siblings.filter(({ taskId }) => work.task.dependsOn.includes(taskId))
  const ids = await addChildren(
    change,
    dispatch,
    [
      {
        ...work,
        position: positionAfter(siblings),
        wave: 1 + Math.max(0, ...needed.map(({ wave }) => wave)),
      },
    ],
    new Map(needed.map(({ taskId, id }) => [taskId, id])),
  )
  await updateClaim(change, dispatch, claim.id, { state: 'held', childId: ids.get(work.task.id) })
  return true
}

export async function beginProof(change: Change, backlogId: string, defaults: TaskDefaults): Promise<void> {
  const backlog = await getDispatchRow(change.tx, backlogId)
  const dispatch = await addSuccessor(change, backlog, 'proof', { goalId: null, acceptance: 'automatic' })
  const task = { ...taskRequest.parse(PROOF_TASK), ...defaults, ...PROOF_TASK }
  await addChildren(change, dispatch, [{ task, position: 0 }])
}

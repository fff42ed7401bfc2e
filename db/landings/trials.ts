import { randomUUID } from 'node:crypto'
import { taskRequest } from '../../shared/contracts/dispatch-request.ts'
import type { PackedFiles } from '../../shared/git/pack-files.ts'
import { PROOF_TASK } from '../../shared/planning/plan.ts'
import { replaceFiles } from '../checkpoints/advance-checkpoint.ts'
import { addSuccessor } from '../dispatches/create-dispatch.ts'
import { addChildren } from '../lifecycle/add-children.ts'
import { type Commands, children, type QueueRow } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { getChildRow, getDispatchRow, getTask } from '../store/rows.ts'
import { isAmong } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

export interface NewTrial extends Commands {
  /** The child on whose terms it runs: its sandbox, its environment, its kind of host and its ceiling. */
  likeId: string
  tip: string
  /** Without them, the target is validated as it is. */
  files: PackedFiles | undefined
}

/** Has a host validate what a target is to become, in a dispatch that is not listed. Gives the id of its child. */
export async function beginTrial(change: Change, queue: QueueRow, trial: NewTrial): Promise<string> {
  const { tx } = change
  const { likeId, tip, files, setup, validate } = trial
  const like = await getChildRow(tx, likeId)
  const dispatch = await addSuccessor(change, await getDispatchRow(tx, like.dispatchId), 'landing', {
    ...{ conversationId: queue.id, baseRef: queue.branch, baseCommit: tip },
    ...{ goalId: null, followsUp: null, forgeRepository: null, lands: null },
    acceptance: 'automatic',
  })
  const { capabilities } = await getTask(tx, likeId)
  const title = `Validate what ${queue.branch} is to become`
  const task = {
    ...taskRequest.parse(PROOF_TASK),
    ...PROOF_TASK,
    title,
    setup,
    validate,
    capabilities,
    profile: like.profile,
  }
  const [childId = ''] = (await addChildren(change, dispatch, [{ task, position: 0 }])).values()
  if (files) {
    const finished = { conversation: null, attemptId: randomUUID(), workedMs: 0, summary: title }
    const child = { conversationId: queue.id, dispatchId: dispatch.id, childId }
    await replaceFiles(change, child, { start: files.head, ...finished }, files)
  }
  return childId
}

/** How the children that validate or repair stand, by id. */
export async function readProgress(db: Db, ids: string[]) {
  const { id, state, blockedBy, error, result } = children
  const rows = await db.select({ id, state, blockedBy, error, result }).from(children).where(isAmong(id, ids))
  return new Map(rows.map((row) => [row.id, row]))
}

import type { Budgets } from '../../shared/config/schema.ts'
import type { BudgetChange, RetryRequest } from '../../shared/contracts/dispatch-request.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import { addMessage } from '../chat/messages.ts'
import { findBacklog } from '../forges/backlogs.ts'
import { findPublication } from '../pull-requests/publications.ts'
import { getPullRequest, listAuthors, updatePullRequest } from '../pull-requests/pull-requests.ts'
import { getDispatch } from '../receipts/read-dispatches.ts'
import { hasLostWork } from '../retention/prune-dispatches.ts'
import type { ChildRow, DispatchRow } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { changeDispatch } from '../store/change.ts'
import { getDispatchRow } from '../store/rows.ts'
import type { Store } from '../store/store.ts'
import { applyBudgets, setTaskCeiling } from './change-budgets.ts'
import { continueChildren, loadUnfinished, readContinuations } from './continue-children.ts'
import { addSuccessor, claimKey, type Idempotency, type Made } from './create-dispatch.ts'

/** Continues a final dispatch's unfinished children, from their checkpoints, in a new one on the same budget account. */
export async function resumeDispatch(
  store: Store,
  id: string,
  request: Idempotency & { budgets: BudgetChange },
  limits: Budgets,
): Promise<Made> {
  return changeDispatch(store, id, async (change, old) => {
    const { tx } = change
    const earlier = await claimKey(change, request)
    if (earlier) return earlier

    if (!isFinal(old.state))
      throw new OxfleetError('dispatch_not_final', `The dispatch is still ${old.state}.`)
    await checkWorkIsKept(change, old)
    const { resumedBy } = await getDispatch(tx, id)
    if (resumedBy)
      throw new OxfleetError('already_resumed', `The dispatch was already resumed as ${resumedBy}.`)
    const sorted = await loadUnfinished(tx, id)
    if (sorted.unfinished.length === 0)
      throw new OxfleetError(
        'nothing_to_resume',
        (await findBacklog(tx, id))
          ? 'The backlog has no unfinished child. To take more issues, run it again.'
          : 'Every child of the dispatch completed, was retried, or has been pruned.',
      )
    const { budgets, ...key } = request
    const made = await addSuccessor(change, old, 'resume', key)
    await applyBudgets(change, made, budgets, limits)
    await continueChildren(change, made, sorted)
    return { receipt: await getDispatch(tx, made.id), isNew: true }
  })
}

/** The same for one child that has ended, however it did, with the user's guidance. Its dispatch may still be open. */
export async function retryChild(
  change: Change,
  child: ChildRow,
  request: Idempotency & RetryRequest,
  limits: Budgets,
  newerBase: string | undefined,
): Promise<Made> {
  const [{ tx }, { id }] = [change, child]
  const earlier = await claimKey(change, request)
  if (earlier) return earlier

  const { message, taskCostCeilingUsd, idempotencyKey, requestDigest, ...budgets } = request
  const pull = await checkRetry(change, child, message)
  const sorted = await loadUnfinished(tx, child.dispatchId, id)
  if (sorted.lacking)
    throw new OxfleetError(
      'dependency_failed',
      `It depends on "${sorted.lacking}", which did not complete. Retry that first.`,
    )
  const error =
    child.state === 'failed' &&
    child.attempt > 0 &&
    `The last attempt was not accepted.\n\n${child.error?.message}\n\n`
  const guidance: Failure | undefined = message
    ? {
        code: 'guidance',
        message: `${error || ''}Go on from the files as they are. The user says:\n\n${message}`,
      }
    : undefined

  const old = await getDispatchRow(tx, child.dispatchId)
  await checkWorkIsKept(change, old)
  const messageId = await addMessage(
    change,
    child.conversationId,
    'fleet',
    `Retry "${clip(oneLine(child.title), 200)}".`,
  )
  const followsUp = pull?.childId ?? old.followsUp
  const made = await addSuccessor(change, old, 'retry', {
    idempotencyKey,
    requestDigest,
    messageId,
    followsUp,
  })
  await applyBudgets(change, made, budgets, limits)
  await continueChildren(change, made, sorted, { id, guidance, pullRequestId: pull?.id, newerBase })
  if (pull)
    await updatePullRequest(change, pull.id, {
      link: { followUps: [...(pull.link?.followUps ?? []), made.id] },
    })
  if (taskCostCeilingUsd !== undefined) await setTaskCeiling(change, child, made.id, taskCostCeilingUsd)
  return { receipt: await getDispatch(tx, made.id), isNew: true }
}

async function checkWorkIsKept({ tx }: Change, dispatch: DispatchRow): Promise<void> {
  if (!(await hasLostWork(tx, dispatch))) return
  throw new OxfleetError(
    'work_expired',
    'Its checkpoints have been removed, as retention.checkpointDays says. Dispatch the tasks anew.',
  )
}

/** Gives the open pull request that the retry is to add to, if there is one. */
async function checkRetry({ tx }: Change, child: ChildRow, message: string | undefined) {
  const publication = (await findPublication(tx, child.id))?.state
  const later = (await readContinuations(tx, [child.id]))(child.id).at(-1)
  if (!isFinal(child.state) || publication === 'pending') {
    throw new OxfleetError(
      'child_not_final',
      `The child is still ${publication ? 'being published' : child.state}.`,
    )
  }
  if (child.parentId)
    throw new OxfleetError('not_retriable', `It works for the child ${child.parentId}. Retry that one.`)
  if (later)
    throw new OxfleetError('already_resumed', `The child has been continued as ${later.id}. Retry that one.`)
  if (child.state === 'completed' && publication !== 'failed' && !message) {
    throw new OxfleetError(
      'nothing_to_resume',
      'The child completed. Give a message that says what is still to do.',
    )
  }
  const pull = child.pullRequestId ? await getPullRequest(tx, child.pullRequestId) : undefined
  if (!pull?.link) return undefined
  if (pull.state !== 'open')
    throw new OxfleetError('pull_request_ended', `Its pull request #${pull.link.number} is ${pull.state}.`)
  const atWork = (await listAuthors(tx, pull.id)).find((author) => !isFinal(author.child.state))
  if (atWork)
    throw new OxfleetError('child_not_final', `The child ${atWork.child.id} is at work on its pull request.`)
  return pull
}

import { eq } from 'drizzle-orm'
import type { Budgets } from '../../shared/config/schema.ts'
import type { BudgetChange, RetryRequest } from '../../shared/contracts/dispatch-request.ts'
import { conflict } from '../../shared/errors.ts'
import { GUIDANCE } from '../../shared/feedback.ts'
import { isFinal } from '../../shared/lifecycle.ts'
import { toNanos } from '../../shared/money.ts'
import { clip, oneLine } from '../../shared/text.ts'
import type { Change } from '../change.ts'
import { addMessage } from '../chat/add-message.ts'
import { findBacklog } from '../forges/backlogs.ts'
import { findPublication } from '../pull-requests/publications.ts'
import { getPullRequest, listAuthors, updatePullRequest } from '../pull-requests/pull-requests.ts'
import { hasLostWork } from '../retention/prune-dispatches.ts'
import { budgetAccounts, type ChildRow, children, type DispatchRow, dispatches } from '../schema/index.ts'
import type { Store } from '../store.ts'
import { changeChild, changeDispatch } from './change-locked.ts'
import { claimKey, type Idempotency, type Made } from './claim-key.ts'
import { continueChildren, findContinuations, sortChildren } from './continue-children.ts'
import { getDispatch, getDispatchRow } from './read-dispatches.ts'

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

    if (!isFinal(old.state)) throw conflict('dispatch_not_final', `The dispatch is still ${old.state}.`)
    await checkWorkIsKept(change, old)
    const [successor] = await tx
      .select({ id: dispatches.id })
      .from(dispatches)
      .where(eq(dispatches.resumes, id))
    if (successor) throw conflict('already_resumed', `The dispatch was already resumed as ${successor.id}.`)
    const sorted = await sortChildren(tx, id)
    if (sorted.unfinished.length === 0)
      throw conflict(
        'nothing_to_resume',
        (await findBacklog(tx, id))
          ? 'The backlog has no unfinished child. To take more issues, run it again.'
          : 'Every child of the dispatch completed, or was retried.',
      )
    const made = await continueChildren(change, { ...old, resumes: id }, sorted, request, limits)
    return { receipt: await getDispatch(tx, made.id), isNew: true }
  })
}

/** The same for one child that has ended, however it did, with the user's guidance. Its dispatch may still be open. */
export async function retryChild(
  store: Store,
  id: string,
  request: Idempotency & RetryRequest,
  limits: Budgets,
): Promise<Made> {
  return changeChild(store, id, async (change, child) => {
    const { tx } = change
    const earlier = await claimKey(change, request)
    if (earlier) return earlier

    const { message, taskCostCeilingUsd, ...budgets } = request
    const pull = await checkRetry(change, child, message)
    const sorted = await sortChildren(tx, child.dispatchId, child)
    if (sorted.lacking)
      throw conflict(
        'dependency_failed',
        `It depends on "${sorted.lacking}", which did not complete. Retry that first.`,
      )
    const error =
      child.state === 'failed' &&
      child.attempt > 0 &&
      `The last attempt was not accepted.\n\n${child.error?.message}\n\n`
    const feedback = message
      ? {
          code: GUIDANCE,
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
    const next = { ...old, messageId, resumes: null, followsUp: pull?.childId ?? old.followsUp }
    const made = await continueChildren(change, next, sorted, { ...request, budgets }, limits, {
      id,
      feedback,
      pullRequestId: pull?.id,
    })
    if (pull)
      await updatePullRequest(change, pull.id, {
        link: { followUps: [...(pull.link?.followUps ?? []), made.id] },
      })
    if (taskCostCeilingUsd !== undefined) {
      const cap = { id: child.capAccountId ?? `task ${id}`, ceiling: toNanos(taskCostCeilingUsd) }
      await tx.insert(budgetAccounts).values(cap).onConflictDoUpdate({ target: budgetAccounts.id, set: cap })
      await tx.update(children).set({ capAccountId: cap.id }).where(eq(children.dispatchId, made.id))
    }
    return { receipt: await getDispatch(tx, made.id), isNew: true }
  })
}

async function checkWorkIsKept({ tx }: Change, dispatch: DispatchRow): Promise<void> {
  if (!(await hasLostWork(tx, dispatch))) return
  throw conflict(
    'work_expired',
    'Its checkpoints have been removed, as retention.checkpointDays says. Dispatch the tasks anew.',
  )
}

/** Gives the open pull request that the retry is to add to, if there is one. */
async function checkRetry({ tx }: Change, child: ChildRow, message: string | undefined) {
  const publication = (await findPublication(tx, child.id))?.state
  const later = (await findContinuations(tx, [child.id])).get(child.id)
  if (!isFinal(child.state) || publication === 'pending') {
    throw conflict('child_not_final', `The child is still ${publication ? 'being published' : child.state}.`)
  }
  if (child.parentId)
    throw conflict('not_retriable', `It works for the child ${child.parentId}. Retry that one.`)
  if (later) throw conflict('already_resumed', `The child has been continued as ${later.id}. Retry that one.`)
  if (child.state === 'completed' && publication !== 'failed' && !message) {
    throw conflict('nothing_to_resume', 'The child completed. Give a message that says what is still to do.')
  }
  const pull = child.pullRequestId ? await getPullRequest(tx, child.pullRequestId) : undefined
  if (!pull?.link) return undefined
  if (pull.state !== 'open')
    throw conflict('pull_request_ended', `Its pull request #${pull.link.number} is ${pull.state}.`)
  const atWork = (await listAuthors(tx, pull.id)).find((author) => !isFinal(author.child.state))
  if (atWork)
    throw conflict('child_not_final', `The child ${atWork.child.id} is at work on its pull request.`)
  return pull
}

import { DelayedError, type Job, WaitingChildrenError } from 'bullmq'
import { change } from '../../db/change.ts'
import { stopSubChildren } from '../../db/dispatches/cancel.ts'
import { clearWake } from '../../db/dispatches/find-due.ts'
import { getChildRow } from '../../db/dispatches/read-children.ts'
import { getDispatchRow } from '../../db/dispatches/read-dispatches.ts'
import { summarizeDispatch } from '../../db/dispatches/summarize-dispatch.ts'
import { callClaim } from '../../db/forges/claims.ts'
import { getLease } from '../../db/leases/leases.ts'
import { settleLease } from '../../db/leases/settle-lease.ts'
import { type JobData, SLEEP_MS } from '../../db/redis/queues.ts'
import { isFinal } from '../../shared/lifecycle.ts'
import { warnOf } from '../../shared/log.ts'
import { summarize } from '../../shared/summarize.ts'
import type { WorkerContext } from '../worker-context.ts'
import { gatherFindings } from './gather-findings.ts'
import { judge } from './judge.ts'

/** The child job lasts as long as its child, but holds a worker's slot only to judge a lease that has ended. */
export async function runChildJob(context: WorkerContext, job: Job<JobData>): Promise<void> {
  const isDone = await reviewChild(context, job.data.id).catch(
    warnOf(context.log, 'a child could not be judged'),
  )
  if (!isDone) await sleep(job)
}

async function reviewChild(context: WorkerContext, id: string): Promise<boolean> {
  const { store } = context
  const before = await getChildRow(store.db, id)
  const lease = before.leaseId ? await getLease(store.db, before.leaseId) : undefined
  const isReleased = lease?.state === 'released'
  if (isReleased)
    await settleLease(
      store,
      lease,
      judge(await gatherFindings(context, before, lease)),
      context.config.recovery.pauseAfterFailures,
    )
  const child = isReleased ? await getChildRow(store.db, id) : before
  if (!isFinal(child.state)) return false
  // A drain spares the sub-tasks that are running.
  if (child.state === 'cancelled' && !(await getDispatchRow(store.db, child.dispatchId)).cancelMode) {
    await change(store, [child.conversationId], (change) => stopSubChildren(change, child))
  }
  if (child.issue) await change(store, [child.conversationId], (change) => callClaim(change, id))
  await clearWake(store.db, id)
  return true
}

/** The parent job. Its children are final when it first runs, but their publications may still be under way. */
export async function runDispatchJob({ store, log }: WorkerContext, job: Job<JobData>): Promise<void> {
  if (await job.moveToWaitingChildren(job.token ?? '')) throw new WaitingChildrenError()
  const isDone = await summarizeDispatch(store, job.data.id, summarize).catch(warnOf(log, 'a fan-in failed'))
  if (!isDone) await sleep(job)
}

/** A wake-up that arrives while the job is still awake is lost, and the reconciler repeats it. */
async function sleep(job: Job<JobData>): Promise<never> {
  await job.moveToDelayed(Date.now() + SLEEP_MS, job.token)
  throw new DelayedError()
}

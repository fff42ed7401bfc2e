import { DelayedError, type Job, WaitingChildrenError } from 'bullmq'
import { replaceFiles } from '../../db/checkpoints/advance-checkpoint.ts'
import { summarizeDispatch } from '../../db/dispatches/summarize-dispatch.ts'
import { wakeClaim } from '../../db/forges/claims.ts'
import { noteOutcome } from '../../db/hosts/health.ts'
import { apply } from '../../db/lifecycle/apply.ts'
import { clearWake, findDue, listJobChildren } from '../../db/lifecycle/find-due.ts'
import { type JobData, SLEEP_MS } from '../../db/redis/queues.ts'
import type { ChildRow, LeaseRow } from '../../db/schema/index.ts'
import { change, changeChild } from '../../db/store/change.ts'
import { getChildRow, getDispatchRow, getLease } from '../../db/store/rows.ts'
import type { Store } from '../../db/store/store.ts'
import type { Task } from '../../shared/contracts/dispatch-request.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { warnOf } from '../../shared/runtime/log.ts'
import type { WorkerContext } from '../jobs/context.ts'
import { gatherFindings } from './gather-findings.ts'
import { judge } from './judge.ts'
import { planReview } from './plan-review.ts'

/** Long enough for a wake-up that was sent to have done its work. */
const GRACE_MS = 500

/** Makes Redis hold the jobs that the receipts call for, whatever it has lost. */
export async function reconcileJobs({ db, queues }: Store, now: Date): Promise<void> {
  const { dueChildren, dueSyncJobs, openDispatches } = await findDue(db, new Date(now.getTime() - GRACE_MS))
  const rebuilt = new Set<string>()
  async function rebuildFlow(id: string): Promise<void> {
    if (rebuilt.has(id)) return
    rebuilt.add(id)
    await queues.send({ flow: id, childIds: await listJobChildren(db, id) })
  }

  for (const { id, state } of openDispatches) {
    if (!(await queues.hasFlow(id))) await rebuildFlow(id)
    if (isFinal(state)) await queues.send({ queue: 'dispatches', id })
  }
  for (const { id, dispatchId, state } of dueChildren) {
    const wake = { queue: state === 'admitted' ? 'provisioning' : 'children', id } as const
    if (await queues.send(wake)) continue
    await rebuildFlow(dispatchId)
    await queues.send(wake)
  }
  for (const job of dueSyncJobs) await queues.send(job)
}

/** The child job lasts as long as its child, but holds a worker's slot only to judge a lease that has ended. */
export async function runChildJob(context: WorkerContext, job: Job<JobData>): Promise<void> {
  const isDone = await lookAtChild(context, job.data.id).catch(
    warnOf(context.log, 'a child could not be judged'),
  )
  if (!isDone) await sleep(job)
}

async function lookAtChild(context: WorkerContext, id: string): Promise<boolean> {
  const { store } = context
  const before = await getChildRow(store.db, id)
  const lease = before.leaseId ? await getLease(store.db, before.leaseId) : undefined
  const child = lease?.state === 'released' ? await settleLease(context, before, lease) : before
  if (!isFinal(child.phase)) return false
  if (child.isReview) await passOnReview(store, child)
  if (child.issue) await change(store, [child.conversationId], (change) => wakeClaim(change, id))
  await clearWake(store.db, id)
  return true
}

/** Reaches the verdict on a released lease outside any lock, since that needs git, and then applies it once. */
async function settleLease(context: WorkerContext, before: ChildRow, lease: LeaseRow): Promise<ChildRow> {
  const { store, config } = context
  const { findings, retry, task, checkpoint, earlier } = await gatherFindings(context, before, lease)
  const { work } = findings
  let verdict = judge(findings)
  let review: Task | undefined
  if (verdict.kind === 'passed' && verdict.result.branch && checkpoint) {
    const { result } = verdict
    const rules = (await getDispatchRow(store.db, before.dispatchId)).defaults.review
    const isOnlyMerged = findings.isIntegration && before.attempt === 1 && !checkpoint.manifest.conflicts
    // Work that only had to be published again has had its questions and its review.
    if (earlier?.tree === result.tree)
      verdict = {
        kind: 'passed',
        result: { ...result, concerns: earlier?.concerns, review: earlier?.review },
      }
    else if (rules && !isOnlyMerged)
      review = await planReview(context, { task, profile: before.profile, result, checkpoint }, rules)
  }
  return change(store, [lease.conversationId], async (change) => {
    const child = await getChildRow(change.tx, lease.childId)
    if (child.leaseId !== lease.id) return child
    if (checkpoint && work && 'commit' in work && work.rewritten)
      await replaceFiles(
        change,
        lease,
        { ...checkpoint.manifest, start: work.rewritten.start },
        work.rewritten.files,
      )
    await noteOutcome(change, lease)
    const dispatch = await getDispatchRow(change.tx, child.dispatchId)
    return apply(change, child, {
      type: 'lease-ended',
      verdict,
      lease,
      dispatch,
      recovery: config.recovery,
      retry,
      review,
    })
  })
}

/** Tells an author, once, how its review ended. */
const passOnReview = (store: Store, { id }: ChildRow) =>
  changeChild(store, id, async (change, { parentId, dispatchId, state, findings, error, wakeAt }) => {
    const { tx } = change
    if (!parentId || !wakeAt) return
    const dispatch = await getDispatchRow(tx, dispatchId)
    const reviewer = { id, findings: state === 'completed' ? findings : null, error }
    const maxRounds = dispatch.defaults.review?.maxRounds ?? 0
    await apply(change, await getChildRow(tx, parentId), {
      type: 'review-ended',
      reviewer,
      maxRounds,
      dispatch,
    })
    await clearWake(tx, id)
  })

/** The parent job. Its children are final when it first runs, but their publications may still be under way. */
export async function runDispatchJob({ store, log }: WorkerContext, job: Job<JobData>): Promise<void> {
  if (await job.moveToWaitingChildren(job.token ?? '')) throw new WaitingChildrenError()
  const isDone = await summarizeDispatch(store, job.data.id).catch(warnOf(log, 'a fan-in failed'))
  if (!isDone) await sleep(job)
}

/** A wake-up that arrives while the job is still awake is lost, and the reconciler repeats it. */
async function sleep(job: Job<JobData>): Promise<never> {
  await job.moveToDelayed(Date.now() + SLEEP_MS, job.token)
  throw new DelayedError()
}

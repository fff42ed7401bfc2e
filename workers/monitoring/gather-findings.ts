import { randomUUID } from 'node:crypto'
import { findCheckpoint } from '../../db/checkpoints/restore-work.ts'
import { readWorkedMs } from '../../db/leases/read-sources.ts'
import { findPublication } from '../../db/pull-requests/publications.ts'
import { getPullRequest } from '../../db/pull-requests/pull-requests.ts'
import { findBaseChildren } from '../../db/pull-requests/stack.ts'
import type { ChildRow, LeaseRow } from '../../db/schema/index.ts'
import { findLastCompleted, getTask } from '../../db/store/rows.ts'
import { findProfile, PLAIN_PROFILE } from '../../shared/config/profiles.ts'
import { isWriting } from '../../shared/contracts/dispatch-request.ts'
import { inherit } from '../../shared/lifecycle/concerns.ts'
import type { RetryRules } from '../../shared/lifecycle/retry.ts'
import { findMissingSetting } from '../../shared/planning/check-tasks.ts'
import { deadlineOf, mayDelegate } from '../../shared/planning/delegation.ts'
import type { WorkerContext } from '../jobs/context.ts'
import { branchName } from './branch-name.ts'
import { inspectWork } from './inspect-work.ts'
import type { Findings } from './judge.ts'

/** Reads all that a verdict on a released lease rests on, and the rules for a retry. It writes nothing. */
export async function gatherFindings(context: WorkerContext, child: ChildRow, lease: LeaseRow) {
  const { store, config } = context
  const { db } = store
  const [task, checkpoint] = await Promise.all([getTask(db, child.id), findCheckpoint(db, child.id)])
  const profile = task.action === 'verify' ? undefined : findProfile(config, child.profile)
  const { handover, attemptId, workedMs = 0 } = checkpoint?.manifest ?? {}
  const earlierMs = task.deadlineMs === undefined ? 0 : await readWorkedMs(db, child.id)
  // Sub-tasks share what is left of their parent's time.
  const deadlineMs =
    deadlineOf(profile ?? PLAIN_PROFILE, task, earlierMs) - (attemptId === lease.attemptId ? workedMs : 0)
  const subTasks = (lease.delegations ?? [])
    .flatMap(({ tasks }) => tasks)
    .map((task) => ({ ...task, deadlineMs }))
  const question = lease.question ? { id: randomUUID(), text: lease.question } : null
  const earlier = await findLastCompleted(db, child.continues)
  const wasPublished = earlier && (await findPublication(db, earlier.id))?.state === 'published'
  const published = wasPublished ? await findCheckpoint(db, earlier.id) : undefined
  const findings: Findings = {
    packet: lease.packet,
    isPeers: lease.peer !== null,
    outcome: lease.outcome,
    stopReason: lease.stopReason,
    stopMessage: lease.stopMessage,
    work:
      lease.outcome?.kind === 'worked'
        ? await inspectWork(context, { child, lease, published }, checkpoint)
        : undefined,
    isWriting: isWriting(task),
    isSub: child.parentId !== null,
    isProduction: task.action === 'production',
    mayAnswer: task.mayAnswer === true,
    isJoin: task.joins !== undefined,
    isIntegration: task.joins?.kind === 'integrated',
    inherited: task.dependsOn.length > 0 ? inherit(await findBaseChildren(db, child.id)) : [],
    review: child.isReview ? { hasAnswer: child.findings !== null } : undefined,
    plan: task.action === 'plan' ? child.plan : undefined,
    validate: lease.packet?.validation.validate ?? task.validate,
    branch: child.pullRequestId
      ? (await getPullRequest(db, child.pullRequestId)).branch
      : branchName(child.dispatchId, child.position, task),
    handover: handover === lease.id ? { subTasks, question } : undefined,
  }
  const fallback = profile?.fallbackProfile
  const retry: RetryRules | undefined = profile && {
    // A task that joins others' work spends its first attempt on the merge.
    allowed: profile.maxRetries + Number(findings.isJoin),
    isOutOfTime: task.deadlineMs !== undefined && task.deadlineMs - earlierMs - workedMs <= 0,
    // A peer's retry has no other model or advice.
    profile: child.forPeers ? { ...PLAIN_PROFILE, name: profile.name } : profile,
    fallback: fallback && !findMissingSetting({ ...task, profile: fallback }, config) ? fallback : undefined,
    model: child.model,
    mayDelegate: mayDelegate(config, child),
  }
  return { findings, retry, task, checkpoint, earlier: earlier?.result }
}

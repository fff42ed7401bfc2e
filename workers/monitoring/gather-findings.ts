import { randomUUID } from 'node:crypto'
import { findCheckpoint, restoreWork } from '../../db/checkpoints/restore-work.ts'
import { readWorkedMs } from '../../db/leases/read-sources.ts'
import { findPublication } from '../../db/pull-requests/publications.ts'
import { getPullRequest } from '../../db/pull-requests/pull-requests.ts'
import type { CheckpointRow, ChildRow, LeaseRow } from '../../db/schema/index.ts'
import { findLastCompleted, getTask } from '../../db/store/rows.ts'
import type { Db } from '../../db/store/store.ts'
import { findProfile, PLAIN_PROFILE } from '../../shared/config/profiles.ts'
import type { AlreadyDone } from '../../shared/contracts/delegation.ts'
import { isWriting } from '../../shared/contracts/dispatch-request.ts'
import { hasCode, messageOf } from '../../shared/errors/errors.ts'
import { findMarkers } from '../../shared/git/merge.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import type { RetryRules } from '../../shared/lifecycle/retry.ts'
import { findMissingSetting } from '../../shared/planning/check-tasks.ts'
import { deadlineOf, mayDelegate } from '../../shared/planning/delegation.ts'
import type { WorkerContext } from '../jobs/context.ts'
import { branchName } from './branch-name.ts'
import { checkScope } from './check-scope.ts'
import { findUnpublishable, listChanges } from './find-unpublishable.ts'
import type { Findings, Inspection } from './judge.ts'

/** How long a repository that cannot be reached may delay a verdict. */
const GIT_PATIENCE_MS = 60_000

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
  const findings: Findings = {
    packet: lease.packet,
    isPeers: lease.peer !== null,
    outcome: lease.outcome,
    stopReason: lease.stopReason,
    work: lease.outcome?.kind === 'worked' ? await inspectWork(context, child, lease, checkpoint) : undefined,
    isWriting: isWriting(task),
    isSub: child.parentId !== null,
    isProduction: task.action === 'production',
    isJoin: task.joins !== undefined,
    publishedCommit: task.joins?.kind === 'integrated' ? await findPublishedCommit(db, child) : undefined,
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
  return { findings, retry, manifest: checkpoint?.manifest }
}

async function findPublishedCommit(db: Db, { continues }: ChildRow): Promise<string | undefined> {
  const earlier = await findLastCompleted(db, continues)
  return earlier && (await findPublication(db, earlier.id))?.state === 'published'
    ? earlier.result?.commit
    : undefined
}

async function inspectWork(
  { store, mirrors }: WorkerContext,
  child: ChildRow,
  lease: LeaseRow,
  checkpoint: CheckpointRow | undefined,
): Promise<Inspection | undefined> {
  if (!checkpoint || checkpoint.manifest.summary === null) return undefined
  const { start, head, summary, conflicts = [] } = checkpoint.manifest
  try {
    const mirror = await restoreWork(store.db, mirrors, checkpoint)
    const [unresolved, dropped, changes] = await Promise.all([
      findMarkers(mirror, head, conflicts),
      mirror.git(['rev-list', '-1', start, `^${head}`]),
      listChanges(mirror, start, head),
    ])
    if (dropped) return { problem: 'its commits do not build on the commit that it started from' }
    const changesFiles = changes.length > 0
    const { commit, violation, squashed } = await checkScope(mirror, lease.packet, checkpoint.manifest)
    const claim = isWriting(child.terms) && !changesFiles ? child.alreadyDone : null
    return {
      ...{ commit, squashed, summary, changesFiles, unresolved },
      violation: violation ?? (await findUnpublishable(mirror, checkpoint.manifest, changes)),
      alreadyDone: claim ? await checkCitations(mirror, start, claim) : undefined,
    }
  } catch (error) {
    const waitedMs = Date.now() - (lease.releasedAt?.getTime() ?? 0)
    if (!hasCode(error, 'git_failed') || waitedMs < GIT_PATIENCE_MS) throw error
    return { problem: messageOf(error) }
  }
}

async function checkCitations(mirror: Mirror, commit: string, { evidence, files }: AlreadyDone) {
  const entries = (await mirror.git(['ls-tree', '-r', '-t', '-z', commit]))
    .split('\0')
    .map((entry) => entry.split(/\t(.*)/s))
  const isThere = (name: string) =>
    entries.some(
      ([kind, path]) => path === name || (kind?.startsWith('160000') && name.startsWith(`${path}/`)),
    )
  const missing = files.filter(
    (file) => !isThere(file.replace(/:[\d-]+$/, '').replace(/^(\.|\/workspace)\/|\/$/g, '')),
  )
  return { evidence: `${evidence}\n\nSee ${files.join(', ')}`, missing }
}

import { findCheckpoint, restoreWork } from '../../db/blobs/restore-work.ts'
import { getTask } from '../../db/dispatches/read-children.ts'
import { readWorkedMs } from '../../db/leases/read-sources.ts'
import { getPullRequest } from '../../db/pull-requests/pull-requests.ts'
import type { CheckpointRow, ChildRow, LeaseRow } from '../../db/schema/index.ts'
import { findProfile, PLAIN_PROFILE } from '../../shared/config/profiles.ts'
import type { AlreadyDone } from '../../shared/contracts/delegation.ts'
import { isWriting } from '../../shared/contracts/dispatch-request.ts'
import { codeOf, messageOf } from '../../shared/errors.ts'
import { listChanges } from '../../shared/git/list-changes.ts'
import { findMarkers } from '../../shared/git/merge.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import { deadlineOf, mayDelegate } from '../../shared/planning/delegation.ts'
import { findMissingSetting } from '../../shared/planning/missing-setting.ts'
import type { WorkerContext } from '../worker-context.ts'
import { branchName } from './branch-name.ts'
import { checkScope } from './check-scope.ts'
import { findUnpublishable } from './find-unpublishable.ts'
import type { Findings, Work } from './judge.ts'

/** How long a repository that cannot be reached may delay a verdict. */
const GIT_PATIENCE_MS = 60_000

export async function gatherFindings(
  context: WorkerContext,
  child: ChildRow,
  lease: LeaseRow,
): Promise<Findings> {
  const { store, config } = context
  const [task, checkpoint] = await Promise.all([
    getTask(store.db, child.id),
    findCheckpoint(store.db, child.id),
  ])
  // Commands that failed with no harness to mend anything would only fail again.
  const profile = task.action === 'verify' ? undefined : findProfile(config, child.profile)
  const fallback = findProfile(config, profile?.fallbackProfile ?? null)
  const { handover, attemptId, workedMs = 0 } = checkpoint?.manifest ?? {}
  const earlierMs = task.deadlineMs === undefined ? 0 : await readWorkedMs(store.db, child.id)
  const leftMs =
    deadlineOf(profile ?? PLAIN_PROFILE, task, earlierMs) - (attemptId === lease.attemptId ? workedMs : 0)
  return {
    packet: lease.packet,
    isPeers: lease.peer !== null,
    outcome: lease.outcome,
    stopReason: lease.stopReason,
    work: lease.outcome?.kind === 'worked' ? await inspectWork(context, child, lease, checkpoint) : undefined,
    isWriting: isWriting(task),
    isSub: child.parentId !== null,
    isProduction: task.action === 'production',
    validate: lease.packet?.validation.validate ?? task.validate,
    branch: child.pullRequestId
      ? (await getPullRequest(store.db, child.pullRequestId)).branch
      : branchName(child.dispatchId, child.position, task),
    handover: handover === lease.id ? { deadlineMs: leftMs } : undefined,
    setback: profile && {
      attempt: child.attempt,
      // A peer's retry has no other model, profile or advice.
      profile: child.forPeers
        ? { ...PLAIN_PROFILE, name: profile.name, maxRetries: profile.maxRetries }
        : profile,
      fallback:
        fallback && !findMissingSetting({ ...task, profile: fallback.name }, config) ? fallback : undefined,
      model: child.model,
      isJoin: task.joins !== undefined,
      mayDelegate: mayDelegate(config, child),
      isOutOfTime: task.deadlineMs !== undefined && task.deadlineMs - earlierMs - workedMs <= 0,
    },
    hostLossesLeft: config.recovery.maxHostLosses - child.hostLosses,
  }
}

async function inspectWork(
  { store, mirrors }: WorkerContext,
  child: ChildRow,
  lease: LeaseRow,
  checkpoint: CheckpointRow | undefined,
): Promise<Work | undefined> {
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
    const { commit, trespass } = await checkScope(store, mirror, lease, checkpoint.manifest)
    const claim = isWriting(child.terms) && !changesFiles ? child.alreadyDone : null
    return {
      ...{ commit, summary, changesFiles, unresolved },
      trespass: trespass ?? (await findUnpublishable(mirror, checkpoint.manifest, changes)),
      alreadyDone: claim ? await checkCitations(mirror, start, claim) : undefined,
    }
  } catch (error) {
    const waitedMs = Date.now() - (lease.releasedAt?.getTime() ?? 0)
    if (codeOf(error) !== 'git_failed' || waitedMs < GIT_PATIENCE_MS) throw error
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
  const missing = files.filter((file) => {
    const path = file.replace(/:[\d-]+$/, '').replace(/^\.\/|\/$/g, '')
    // OpenCode has the clone in a folder of that name.
    return !isThere(path) && !isThere(path.replace(/^repo\//, ''))
  })
  return { evidence: `${evidence}\n\nSee ${files.join(', ')}`, missing }
}

import { findCheckpoint, restoreWork } from '../../db/blobs/restore-work.ts'
import { getTask } from '../../db/dispatches/read-children.ts'
import { getPullRequest } from '../../db/pull-requests/pull-requests.ts'
import type { ChildRow, LeaseRow } from '../../db/schema/index.ts'
import { isWriting } from '../../shared/contracts/dispatch-request.ts'
import { codeOf, messageOf } from '../../shared/errors.ts'
import { findMarkers } from '../../shared/git/merge.ts'
import type { WorkerContext } from '../worker-context.ts'
import { branchName } from './branch-name.ts'
import type { Evidence, Work } from './judge.ts'

/** How long a repository that cannot be reached may delay a verdict. */
const GIT_PATIENCE_MS = 60_000

export async function gatherEvidence(
  context: WorkerContext,
  child: ChildRow,
  lease: LeaseRow,
): Promise<Evidence> {
  const { store, config } = context
  const task = await getTask(store.db, child.id)
  const maxRetries = config.profiles.find(({ name }) => name === child.profile)?.maxRetries ?? 0
  return {
    outcome: lease.outcome,
    stopReason: lease.stopReason,
    work: lease.outcome?.kind === 'worked' ? await inspectWork(context, lease) : undefined,
    isWriting: isWriting(task),
    validate: task.validate,
    branch: child.pullRequestId
      ? (await getPullRequest(store.db, child.pullRequestId)).branch
      : branchName(child.dispatchId, child.position, task),
    retriesLeft: maxRetries - (child.attempt - 1),
    hostLossesLeft: config.recovery.maxHostLosses - child.hostLosses,
  }
}

async function inspectWork({ store, mirrors }: WorkerContext, lease: LeaseRow): Promise<Work | undefined> {
  const checkpoint = await findCheckpoint(store.db, lease.childId)
  if (!checkpoint || checkpoint.manifest.summary === null) return undefined
  const { start, head, summary, conflicts = [] } = checkpoint.manifest
  try {
    const mirror = await restoreWork(store.db, mirrors, checkpoint)
    const [unresolved, dropped, trees] = await Promise.all([
      findMarkers(mirror, head, conflicts),
      mirror.git(['rev-list', '-1', start, `^${head}`]),
      mirror.git(['rev-parse', `${start}^{tree}`, `${head}^{tree}`]),
    ])
    if (dropped) return { problem: 'its commits do not build on the commit that it started from' }
    const [before, after] = trees.split('\n')
    return { commit: head, summary, changesFiles: before !== after, unresolved }
  } catch (error) {
    const waitedMs = Date.now() - (lease.releasedAt?.getTime() ?? 0)
    if (codeOf(error) !== 'git_failed' || waitedMs < GIT_PATIENCE_MS) throw error
    return { problem: messageOf(error) }
  }
}

import { findCheckpoint, restoreWork } from '../../../db/checkpoints/restore-work.ts'
import { findChildClaim } from '../../../db/forges/claims.ts'
import { offerResult } from '../../../db/landings/orders.ts'
import {
  findPublication,
  settlePublication,
  updatePublication,
} from '../../../db/pull-requests/publications.ts'
import {
  getPullRequest,
  linkPullRequest,
  planPullRequest,
  updatePullRequest,
} from '../../../db/pull-requests/pull-requests.ts'
import { findBaseChildren, readStack } from '../../../db/pull-requests/stack.ts'
import { getChild } from '../../../db/receipts/read-children.ts'
import type { CheckpointRow, ChildRow, DispatchRow, PullRequestRow } from '../../../db/schema/index.ts'
import { getChildRow, getDispatchRow, getTask } from '../../../db/store/rows.ts'
import { pullRequestRules } from '../../../shared/config/repositories.ts'
import type { Failure } from '../../../shared/contracts/receipts.ts'
import { traitsOf } from '../../../shared/errors/codes.ts'
import { findClaimRef } from '../../../shared/git/claim-refs.ts'
import type { Mirror } from '../../../shared/git/mirror.ts'
import { needsItsChecks } from '../../../shared/lifecycle/concerns.ts'
import { withoutClosingWords } from '../../../shared/text/safe-text.ts'
import { clip, oneLine } from '../../../shared/text/text.ts'
import { type Again, type Run, type SyncJob, TRIES_ONCE_CANCELLED } from '../../jobs/sync-job.ts'
import { CLAIM_BROKEN, commentOnce, ISSUE_CLOSED, type Remote, reach, summaryOf } from '../remote/remote.ts'
import { type Commit, closeout, followUpReport, pullRequestBody } from '../remote/words.ts'
import type { PushPlain } from './branches.ts'
import { advanceBranch, findBase, pushNewBranch, restack } from './branches.ts'

/** A base pull request's publication calls for this one when it ends. This is only the safety net. */
const AWAIT_BASE_MS = 10_000
/** About five minutes. */
const PLAIN_GIT_TRIES = 6
interface Publishing {
  child: ChildRow
  dispatch: DispatchRow
  checkpoint: CheckpointRow
  branch: string
}

/** Pushes a child's accepted work. On a forge, it goes on to the pull request and the closeout. */
export const publish = (pushPlain: PushPlain): SyncJob => ({
  async work(run, id) {
    const { db } = run.store
    const [child, publication, checkpoint] = await Promise.all([
      getChildRow(db, id),
      findPublication(db, id),
      findCheckpoint(db, id),
    ])
    if (publication?.state !== 'pending' || !child.result?.branch || !checkpoint) return undefined
    const { branch, commit } = child.result
    const dispatch = await getDispatchRow(db, child.dispatchId)
    if (dispatch.forgeRepository)
      return publishOnForge(run, { child, dispatch, checkpoint, branch }, dispatch.forgeRepository)

    const mirror = await restoreWork(db, run.mirrors, checkpoint)
    await pushPlain(mirror, dispatch.repository, branch, commit)
    return settle(run, id, null)
  },

  async onSetback(run, id, { error: { code, message }, retryAt }) {
    const error: Failure = { code: traitsOf(code).isPushFailure ? 'push_failed' : code, message }
    const { db } = run.store
    const child = await getChildRow(db, id)
    if (retryAt)
      return run.change(child, (change) => updatePublication(change, child, { error })).then(() => undefined)
    // With its pull request open, only the comment is missing. To call that a failure would free the issue for a second one.
    const isOpened =
      (await findPublication(db, id))?.pullRequest && !(await getDispatchRow(db, child.dispatchId)).followsUp
    if (!isOpened) return settle(run, id, error)
    const lacking: Failure = {
      code: 'closeout_failed',
      message: `The closeout could not be posted: ${message}`,
    }
    return settle(run, id, lacking, 'published')
  },

  async patience({ store: { db } }, id) {
    const dispatch = await getDispatchRow(db, (await getChildRow(db, id)).dispatchId)
    if (dispatch.cancelMode === 'checkpoint') return TRIES_ONCE_CANCELLED
    return dispatch.forgeRepository ? undefined : PLAIN_GIT_TRIES
  },
})

async function settle(
  run: Run,
  id: string,
  error: Failure | null,
  state: 'failed' | 'published' = error ? 'failed' : 'published',
): Promise<Again> {
  const child = await getChildRow(run.store.db, id)
  await run.change(child, async (change) => {
    await settlePublication(change, child, error, state)
    if (state === 'published') await offerResult(change, run, id)
  })
  return undefined
}

async function publishOnForge(run: Run, work: Publishing, forgeRepository: string): Promise<Again> {
  const { db } = run.store
  const { child, dispatch, checkpoint, branch } = work
  const bases = await findBaseChildren(db, child.id)
  const failed = bases.find(({ publication }) => publication === 'failed')
  if (failed) {
    return settle(run, child.id, {
      code: 'lower_not_published',
      message: `It is stacked on "${failed.taskId}", which could not be published.`,
    })
  }
  if (bases.some(({ publication }) => publication === 'pending')) return AWAIT_BASE_MS

  const remote = reach(run, dispatch.repository)
  const { forge, mirror, url } = remote
  const tips = new Map(Object.entries((await getTask(db, child.id)).tips ?? {}))
  const plan = {
    childId: child.id,
    forgeRepository,
    branch,
    basePulls: bases.flatMap(({ pullRequestId }) => pullRequestId ?? []),
    holds: Object.fromEntries(
      bases.flatMap(({ taskId, result, pullRequestId }) =>
        pullRequestId && result ? [[pullRequestId, tips.get(taskId) ?? result.commit]] : [],
      ),
    ),
  }
  const planned = child.pullRequestId
    ? await getPullRequest(db, child.pullRequestId)
    : await run.change(child, (change) => planPullRequest(change, plan))
  // The API comes before git, because it says what is wrong with a token.
  const found = planned.link
    ? await forge.pulls.get(planned.link.number)
    : await forge.pulls.find(branch, planned.createdAt)
  if (found && found.state !== 'open' && dispatch.followsUp) {
    return settle(run, child.id, {
      code: 'pull_request_ended',
      message: `#${found.number} is ${found.state}.`,
    })
  }
  const claim = await findChildClaim(db, child.id)
  if (claim && (await findClaimRef(mirror, url, claim.issue)) !== claim.commit)
    return settle(run, child.id, CLAIM_BROKEN)
  if (!found && child.issue && !(await forge.issues.find(child.issue.number))?.isOpen)
    return settle(run, child.id, ISSUE_CLOSED)

  await restoreWork(db, run.mirrors, checkpoint)
  // A first child's pull request is opened only after its push, and its branch may be gone by now, after a merge.
  if (dispatch.followsUp) await advanceBranch(remote, branch, checkpoint.manifest.head, dispatch.baseCommit)
  else if (!found) await pushNewBranch(remote, branch, checkpoint.manifest.head, dispatch.baseRef)
  const opened = found ?? (await openPullRequest(run, remote, work, planned))
  await run.change(child, (change) =>
    planned.link ? updatePullRequest(change, planned.id, {}) : linkPullRequest(change, planned.id, opened),
  )

  const [receipt, commits] = await Promise.all([getChild(db, child.id), listCommits(mirror, checkpoint)])
  if (dispatch.followsUp) {
    const name = `follow-up ${planned.id} ${checkpoint.manifest.head}`
    await commentOnce(
      forge,
      opened.number,
      name,
      followUpReport(receipt, commits, summaryOf(run, child), run.secrets),
    )
  } else if (child.issue && (await forge.issues.find(child.issue.number))) {
    const words = closeout(receipt, opened.number, commits, run.secrets)
    await commentOnce(forge, child.issue.number, `closeout ${planned.id}`, words)
  }
  return settle(run, child.id, null)
}

async function openPullRequest(
  run: Run,
  remote: Remote,
  { child, dispatch, branch }: Publishing,
  planned: PullRequestRow,
) {
  const { store, config, secrets } = run
  const stack = await readStack(store.db, planned)
  // A conflict is left to the pull request's watch.
  await restack(remote, planned, stack)
  const basePulls = stack.unmerged.flatMap(({ link }) => link?.number ?? [])
  const rules = pullRequestRules(config, dispatch.repository)
  const fields: Record<string, string | number | undefined> = {
    title: child.title,
    task: child.taskId,
    issue: child.issue?.number,
  }
  const title = rules.title.replace(/\{(\w+)\}/g, (_, name) => String(fields[name] ?? ''))
  return remote.forge.pulls.open({
    title: withoutClosingWords(clip(oneLine(title), 200)) || 'Untitled task',
    body: pullRequestBody(await getChild(store.db, child.id), basePulls, summaryOf(run, child), secrets),
    branch,
    base: await findBase(remote, stack, dispatch.baseRef),
    isDraft: rules.draft || needsItsChecks(child.result),
  })
}

async function listCommits(mirror: Mirror, { manifest: { start, head } }: CheckpointRow): Promise<Commit[]> {
  const options = ['-z', '--reverse', '--no-show-signature', '--format=%H%s']
  const log = await mirror.git(['log', ...options, `${start}..${head}`])
  return log
    .split('\0')
    .flatMap((entry) => (entry ? [{ id: entry.slice(0, 40), subject: entry.slice(40) }] : []))
}

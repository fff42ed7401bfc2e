import { findLanding } from '../../../db/landings/landings.ts'
import { stopChild } from '../../../db/lifecycle/orders.ts'
import {
  type Author,
  getPullRequest,
  listAuthors,
  listDependents,
  updatePullRequest,
} from '../../../db/pull-requests/pull-requests.ts'
import { readStack, type Stack } from '../../../db/pull-requests/stack.ts'
import type { DispatchRow, PullRequestRow } from '../../../db/schema/index.ts'
import { getChildRow, getDispatchRow } from '../../../db/store/rows.ts'
import { requestSync } from '../../../db/sync-jobs/sync-jobs.ts'
import { isOnItsWay } from '../../../shared/contracts/landing.ts'
import { isFinal } from '../../../shared/contracts/phases.ts'
import type { Failure } from '../../../shared/contracts/receipts.ts'
import { hasCode } from '../../../shared/errors/errors.ts'
import type { PullRequest } from '../../../shared/forges/forge.ts'
import { contains } from '../../../shared/git/merge.ts'
import { findRef } from '../../../shared/git/remote-refs.ts'
import { mayPass } from '../../../shared/lifecycle/blockers.ts'
import { withoutNul } from '../../../shared/text/text.ts'
import type { Again, Run, SyncJob } from '../../jobs/sync-job.ts'
import type { Remote } from '../remote/remote.ts'
import { commentOnce, reach } from '../remote/remote.ts'
import { notice as describeNotice } from '../remote/words.ts'
import { findBase, restack } from './branches.ts'
import { followUp } from './follow-up.ts'

const postNotice = (
  run: Run,
  { forge }: Remote,
  { id }: PullRequestRow,
  { number }: PullRequest,
  notice: string,
) => commentOnce(forge, number, `notice ${id} ${notice}`, describeNotice(notice, run.secrets))

/** Gitea's API goes on following a branch after the merge. This ref stays at what was merged. */
const findMergedHead = async ({ mirror, url }: Remote, { number, head }: PullRequest): Promise<string> =>
  (await findRef(mirror, url, `refs/pull/${number}/head`)) ?? head

/** Stores that a pull request was merged or closed, and stops the work that would have gone to it. */
async function recordEnd(
  run: Run,
  remote: Remote,
  dispatch: DispatchRow,
  pull: PullRequestRow,
  seen: PullRequest,
): Promise<Again> {
  const { number, state, base } = seen
  const merged =
    state !== 'merged'
      ? undefined
      : {
          head: await findMergedHead(remote, seen),
          mergeCommit: seen.mergeCommit ?? (await findRef(remote.mirror, remote.url, `refs/heads/${base}`)),
        }
  const notice = merged?.mergeCommit ? await findStranding(run, remote, pull, base, merged.mergeCommit) : null
  if (notice) await postNotice(run, remote, pull, seen, notice)
  await run.change(dispatch, async (change) => {
    await updatePullRequest(change, pull.id, { ...merged, link: { state, base, notice } })
    const cause: Failure = { code: 'pull_request_ended', message: `#${number} is ${state}.` }
    for (const { child } of await listAuthors(change.tx, pull.id)) await stopChild(change, child.id, cause)
  })
  return merged ? undefined : remote.pollMs
}

/** A merge into the branch of a base pull request that has been merged already leads nowhere. */
async function findStranding(
  run: Run,
  remote: Remote,
  pull: PullRequestRow,
  base: string,
  mergeCommit: string,
) {
  const { forge, mirror, url } = remote
  const { merged, unmerged } = await readStack(run.store.db, pull)
  const link = [...merged, ...unmerged].find(({ branch }) => branch === base)?.link
  const basePull = link && (await forge.getPullRequest(link.number))
  if (basePull?.state !== 'merged') return null
  const head = await findMergedHead(remote, basePull)
  for (const commit of [head, mergeCommit]) await mirror.fetch(url, commit)
  return (await contains(mirror, head, mergeCommit))
    ? null
    : `It was merged into ${base} after pull request ${basePull.number} had taken that branch, so its work has not reached ${basePull.base}. Open a pull request from ${base} to get it there.`
}

const SLOWEST_POLLS = 10
const GIVEN_UP_MS = 300_000

export const isAtWork = ({ child, publication }: Author): boolean =>
  !isFinal(child.state) || publication?.state === 'pending'

async function load({ store: { db } }: Run, id: string) {
  const pull = await getPullRequest(db, id)
  const { dispatchId, landingId } = await getChildRow(db, pull.childId)
  return { pull, dispatch: await getDispatchRow(db, dispatchId), landing: await findLanding(db, landingId) }
}

/** Looks after a pull request for as long as it is open, whatever has become of its dispatch. */
export const watchPullRequest: SyncJob = {
  async work(run, id) {
    const { db } = run.store
    const { pull, dispatch, landing } = await load(run, id)
    const hasDependents = (await listDependents(db, pull)).length > 0
    // One that was closed may be reopened and merged, and those above it must then be restacked.
    if (!pull.link || pull.state === 'merged' || (pull.state === 'closed' && !hasDependents)) return undefined
    const remote = reach(run, dispatch.repository)
    const seen = await remote.forge.getPullRequest(pull.link.number)
    if (seen.state === 'closed' && pull.state === 'closed') return remote.pollMs
    if (seen.state !== 'open') return recordEnd(run, remote, dispatch, pull, seen)
    if (landing?.state === 'discarded') return remote.forge.closePullRequest(seen.number).then(() => 0)

    const stack = await readStack(db, pull)
    const { holds, conflict, refusal } = await restackIfAllowed(remote, pull, stack)
    // Any other base was chosen by a person or by the forge, and stays.
    const isOrphaned = stack.merged.some(({ branch }) => branch === seen.base)
    const base = isOrphaned ? await findBase(remote, stack, dispatch.baseRef) : seen.base
    if (base !== seen.base) await remote.forge.retarget(seen.number, base)
    const basePulls =
      refusal || conflict?.basePull.mergeCommit ? pull.basePulls : stack.unmerged.map(({ id }) => id)
    const failed = await remote.forge.listFailedChecks(seen.head)
    const failedChecks = failed.map(({ cause }) => withoutNul(cause.replace(/^check /, '')))
    const now = await run.change(dispatch, async (change) => {
      // A forge that retargets by itself does so because a base pull request was merged, and that cannot wait for its turn.
      if (seen.base !== pull.link?.base)
        for (const basePull of basePulls) await requestSync(change, 'pulls', basePull)
      return updatePullRequest(change, id, {
        basePulls,
        holds,
        head: seen.head,
        link: { base, state: 'open', failedChecks },
      })
    })

    const authors = await listAuthors(db, id)
    const isLanding = landing !== undefined && isOnItsWay(landing.state)
    const atWork = authors.find(isAtWork)
    const closed = stack.unmerged.find(({ state }) => state === 'closed')
    const left = atWork
      ? describeWait(atWork)
      : (refusal ??
        (await followUp(run, remote, {
          dispatch,
          pull: now,
          seen,
          stack,
          conflict,
          authors,
          failed,
          isLanding,
        })))
    const notice =
      left ??
      (closed
        ? `It holds the work of pull request ${closed.link?.number}, which was closed without being merged.`
        : null)
    if (notice !== pull.link.notice) {
      if (notice) await postNotice(run, remote, pull, seen, notice)
      await run.change(dispatch, (change) => updatePullRequest(change, id, { link: { notice } }))
    }
    if (atWork) return remote.pollMs

    // A quiet pull request is looked at less and less often, unless others must be restacked soon after its merge.
    const quietMs = hasDependents ? 0 : Date.now() - now.changedAt.getTime()
    return Math.min(SLOWEST_POLLS * remote.pollMs, Math.max(remote.pollMs, quietMs / 60))
  },

  async onSetback(run, id, { error, retryAt }) {
    if (retryAt) return undefined
    const { dispatch } = await load(run, id)
    const notice = `It cannot be looked after: ${error.message}`
    await run.change(dispatch, (change) => updatePullRequest(change, id, { link: { notice } }))
    return GIVEN_UP_MS
  },
}

const describeWait = ({ child }: Author): string | undefined =>
  child.blockedBy?.code === 'cost_ceiling' && !mayPass(child.blockedBy)
    ? `Its follow-up, dispatch ${child.dispatchId}, waits for a higher cost ceiling.`
    : undefined

async function restackIfAllowed(remote: Remote, pull: PullRequestRow, stack: Stack) {
  try {
    return { ...(await restack(remote, pull, stack)), refusal: undefined }
  } catch (error) {
    if (!hasCode(error, 'push_refused')) throw error
    const refusal = `It is behind the pull requests below it, and the repository refuses a push to ${pull.branch}. Check its changes before you merge it.`
    return { holds: pull.holds, conflict: undefined, refusal }
  }
}

import { stopChild } from '../../../db/lifecycle/orders.ts'
import { lookAgain } from '../../../db/pull-requests/look-again.ts'
import { listAuthors, updatePullRequest } from '../../../db/pull-requests/pull-requests.ts'
import { readStack } from '../../../db/pull-requests/stack.ts'
import type { DispatchRow, PullRequestRow } from '../../../db/schema/index.ts'
import type { Failure } from '../../../shared/contracts/receipts.ts'
import type { PullRequest } from '../../../shared/forges/contract/pulls.ts'
import { contains } from '../../../shared/git/merge.ts'
import { findRef } from '../../../shared/git/remote-refs.ts'
import type { Again, Run } from '../../jobs/sync-job.ts'
import type { Remote } from '../remote/remote.ts'
import { commentOnce } from '../remote/remote.ts'
import { notice as describeNotice } from '../remote/words.ts'
import { findBase } from './branches.ts'

export const postNotice = (
  run: Run,
  { forge }: Remote,
  { id }: PullRequestRow,
  { number }: Pick<PullRequest, 'number'>,
  notice: string,
) => commentOnce(forge, number, `notice ${id} ${notice}`, describeNotice(notice, run.secrets))

/** Gitea's API goes on following a branch after the merge. This ref stays at what was merged. */
const findMergedHead = async ({ mirror, url }: Remote, { number, head }: PullRequest): Promise<string> =>
  (await findRef(mirror, url, `refs/pull/${number}/head`)) ?? head

/** Stores that a pull request was merged or closed, and stops the work that would have gone to it. */
export async function recordEnd(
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
  const basePull = link && (await forge.pulls.get(link.number))
  if (basePull?.state !== 'merged') return null
  const head = await findMergedHead(remote, basePull)
  for (const commit of [head, mergeCommit]) await mirror.fetch(url, commit)
  return (await contains(mirror, head, mergeCommit))
    ? null
    : `It was merged into ${base} after pull request ${basePull.number} had taken that branch, so its work has not reached ${basePull.base}. Open a pull request from ${base} to get it there.`
}

/** GitHub closes a pull request whose base branch is deleted, and will not reopen it. Gives false if that is not what closed it. */
export async function replaceOrphan(
  run: Run,
  remote: Remote,
  dispatch: DispatchRow,
  pull: PullRequestRow,
  seen: PullRequest,
): Promise<boolean> {
  const { forge, mirror, url } = remote
  const stack = await readStack(run.store.db, pull)
  const below = [...stack.merged, ...stack.unmerged].find(({ branch }) => branch === seen.base)
  if (!below?.link || (await forge.pulls.get(below.link.number)).state !== 'merged') return false
  const isThere = async (branch: string) => (await findRef(mirror, url, `refs/heads/${branch}`)) !== undefined
  if ((await isThere(seen.base)) || !(await isThere(pull.branch))) return false
  if (below.state !== 'merged')
    return run.change(null, (change) => lookAgain(change, below.id)).then(() => true)

  const made = await forge.pulls.find(pull.branch, pull.createdAt)
  const {
    number,
    url: address,
    base,
  } = made?.state === 'open'
    ? made
    : await forge.pulls.replace(seen.number, await findBase(remote, stack, dispatch.baseRef))
  await run.change(dispatch, (change) =>
    updatePullRequest(change, pull.id, { link: { number, url: address, base } }),
  )
  return true
}

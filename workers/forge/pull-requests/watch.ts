import { callChore } from '../../../db/chores/chores.ts'
import { stopChild } from '../../../db/dispatches/cancel.ts'
import { getChildRow } from '../../../db/dispatches/read-children.ts'
import { getDispatchRow } from '../../../db/dispatches/read-dispatches.ts'
import {
  type Author,
  getPullRequest,
  listAuthors,
  listUppers,
  updatePullRequest,
} from '../../../db/pull-requests/pull-requests.ts'
import { readStack } from '../../../db/pull-requests/stack.ts'
import type { DispatchRow, PullRequestRow } from '../../../db/schema/index.ts'
import type { PullRequest } from '../../../shared/forges/forge.ts'
import { findRef } from '../../../shared/git/remote-refs.ts'
import { isFinal } from '../../../shared/lifecycle.ts'
import type { Again, Chore, Run } from '../../chores/chore.ts'
import { commentOnce } from '../marks.ts'
import { type Remote, reach } from '../remote.ts'
import { notice as describeNotice } from '../words.ts'
import { restack } from './branches.ts'
import { findBase } from './find-base.ts'
import { followUp } from './follow-up.ts'

const SLOWEST_POLLS = 10
const GIVEN_UP_MS = 300_000

const isAtWork = ({ child, publication }: Author): boolean =>
  !isFinal(child.state) || publication?.state === 'pending'

async function load({ store: { db } }: Run, id: string) {
  const pull = await getPullRequest(db, id)
  return { pull, dispatch: await getDispatchRow(db, (await getChildRow(db, pull.childId)).dispatchId) }
}

/** Looks after a pull request for as long as it is open, whatever has become of its dispatch. */
export const watchPullRequest: Chore = {
  async work(run, id) {
    const { db } = run.store
    const { pull, dispatch } = await load(run, id)
    if (pull.state !== 'open' || !pull.link) return undefined
    const remote = reach(run, dispatch.repository)
    const seen = await remote.forge.getPullRequest(pull.link.number)
    if (seen.state !== 'open') return recordEnd(run, remote, dispatch, pull, seen)

    const stack = await readStack(db, pull)
    const conflict = await restack(remote, pull.branch, stack.merged)
    // Any other base was chosen by a person or by the forge, and stays.
    const isOrphaned = stack.merged.some(({ branch }) => branch === seen.base)
    const base = isOrphaned ? await findBase(remote, stack, dispatch.baseRef) : seen.base
    if (base !== seen.base) await remote.forge.retarget(seen.number, base)
    const lowers = conflict ? pull.lowers : stack.unmerged.map(({ id }) => id)
    const now = await run.change(dispatch, async (change) => {
      // A forge that retargets by itself does so because a lower one was merged, and that cannot wait for its turn.
      if (seen.base !== pull.link?.base) for (const lower of lowers) await callChore(change, 'pulls', lower)
      return updatePullRequest(change, id, { lowers, head: seen.head, link: { base } })
    })

    const authors = await listAuthors(db, id)
    if (authors.some(isAtWork)) return remote.pollMs
    const closed = stack.unmerged.find(({ state }) => state === 'closed')
    const left = await followUp(run, remote, { dispatch, pull: now, seen, conflict, authors })
    const notice =
      left ??
      (closed
        ? `It holds the work of pull request ${closed.link?.number}, which was closed without being merged.`
        : null)
    if (notice !== pull.link.notice) {
      if (notice)
        await commentOnce(
          remote.forge,
          seen.number,
          `notice ${id} ${notice}`,
          describeNotice(notice, run.secrets),
        )
      await run.change(dispatch, (change) => updatePullRequest(change, id, { link: { notice } }))
    }

    // A quiet pull request is looked at less and less often, unless others must be restacked soon after its merge.
    const quietMs = (await listUppers(db, pull)).length > 0 ? 0 : Date.now() - now.changedAt.getTime()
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

async function recordEnd(
  run: Run,
  { mirror, url }: Remote,
  dispatch: DispatchRow,
  pull: PullRequestRow,
  seen: PullRequest,
): Promise<Again> {
  const { number, state, base } = seen
  const merged = state === 'merged' && {
    // Gitea's API goes on following the branch after the merge. This ref stays at what was merged.
    head: (await findRef(mirror, url, `refs/pull/${number}/head`)) ?? seen.head,
    mergeCommit: seen.mergeCommit ?? (await findRef(mirror, url, `refs/heads/${base}`)),
  }
  await run.change(dispatch, async (change) => {
    await updatePullRequest(change, pull.id, { ...merged, link: { state, base, notice: null } })
    const cause = { code: 'pull_request_ended', message: `#${number} is ${state}.` }
    for (const { child } of await listAuthors(change.tx, pull.id)) await stopChild(change, child.id, cause)
  })
  return undefined
}

import { findLanding } from '../../../db/landings/landings.ts'
import { lookAgain } from '../../../db/pull-requests/look-again.ts'
import {
  type Author,
  countOpenPullRequests,
  getPullRequest,
  isAtWork,
  isWorkedOn,
  listAuthors,
  listDependents,
  updatePullRequest,
} from '../../../db/pull-requests/pull-requests.ts'
import { readStack, type Stack } from '../../../db/pull-requests/stack.ts'
import type { PullRequestRow } from '../../../db/schema/index.ts'
import { getChildRow, getDispatchRow } from '../../../db/store/rows.ts'
import { keepLookout } from '../../../db/talk/lookouts.ts'
import { isOnItsWay } from '../../../shared/contracts/landing.ts'
import { hasCode } from '../../../shared/errors/errors.ts'
import { withoutNul } from '../../../shared/text/text.ts'
import type { Again, Run, SyncJob } from '../../jobs/sync-job.ts'
import type { Remote } from '../remote/remote.ts'
import { reach } from '../remote/remote.ts'
import { noteReviews } from '../talk/listen.ts'
import { relayQuestions } from '../talk/questions.ts'
import { findBase, restack } from './branches.ts'
import { followUp, type Seen } from './follow-up.ts'
import { postNotice, recordEnd, replaceOrphan } from './record-end.ts'

const SLOWEST_POLLS = 10
/** Each look is a few requests, which count against a limit for the minute even when nothing has changed. */
const LOOKS_PER_POLL = 25
const GIVEN_UP_MS = 300_000

async function load({ store: { db } }: Run, id: string) {
  const pull = await getPullRequest(db, id)
  const { dispatchId, landingId } = await getChildRow(db, pull.childId)
  const [dispatch, landing, dependents] = await Promise.all([
    getDispatchRow(db, dispatchId),
    findLanding(db, landingId),
    listDependents(db, pull),
  ])
  return { pull, dispatch, landing, hasDependents: dependents.length > 0 }
}
type Loaded = Awaited<ReturnType<typeof load>>

/** Looks after a pull request for as long as it is open, whatever has become of its dispatch. Its repository's lookout says when it has changed. */
export const lookAfterPullRequest: SyncJob = {
  async work(run, id) {
    const loaded = await load(run, id)
    const { pull, dispatch, landing, hasDependents } = loaded
    const { link, state, head, version } = pull
    // One that was closed may be reopened and merged, and those above it must then be restacked.
    if (!link || state === 'merged' || (state === 'closed' && !hasDependents)) return undefined
    if (state === 'open' && version && head)
      return tend(run, reach(run, dispatch.repository, { isRoutine: true }), loaded, {
        ...link,
        head,
        version,
      })

    const remote = reach(run, dispatch.repository)
    const seen = await remote.forge.pulls.get(link.number)
    const isDiscarded = landing?.state === 'discarded'
    if (seen.state === 'closed' && state === 'closed') return remote.pollMs
    if (seen.state === 'closed' && !isDiscarded && (await replaceOrphan(run, remote, dispatch, pull, seen)))
      return 1000
    if (seen.state !== 'open') return recordEnd(run, remote, dispatch, pull, seen)
    if (isDiscarded) return remote.forge.pulls.close(seen.number).then(() => 0)
    await run.change(null, (change) => keepLookout(change, dispatch))
    return tend(run, remote, loaded, seen)
  },

  async onSetback(run, id, { error, retryAt }) {
    if (retryAt) return undefined
    const { dispatch } = await load(run, id)
    const notice = `It cannot be looked after: ${error.message}`
    await run.change(dispatch, (change) => updatePullRequest(change, id, { version: null, link: { notice } }))
    return GIVEN_UP_MS
  },
}

/** Restacks an open pull request, and sees to its checks and its reviews. */
async function tend(
  run: Run,
  remote: Remote,
  loaded: Loaded,
  seen: Seen & { version: string },
): Promise<Again> {
  const { db } = run.store
  const { pull, dispatch, landing, hasDependents } = loaded
  const { id } = pull
  const { pulls } = remote.forge
  const stack = await readStack(db, pull)
  const { holds, conflict, refusal } = await restackIfAllowed(remote, pull, stack)
  // Any other base was chosen by a person or by the forge, and stays.
  const isOrphaned = stack.merged.some(({ branch }) => branch === seen.base)
  const base = isOrphaned ? await findBase(remote, stack, dispatch.baseRef) : seen.base
  if (base !== seen.base) await pulls.retarget(seen.number, base)
  const basePulls =
    refusal || conflict?.basePull.mergeCommit ? pull.basePulls : stack.unmerged.map(({ id }) => id)
  const [failed, reviews] = await Promise.all([
    pulls.listFailedChecks(seen.head),
    pulls.listReviews(seen.number),
  ])
  const failedChecks = failed?.map(({ cause }) => withoutNul(cause.replace(/^check /, ''))) ?? null
  const now = await run.change(dispatch, async (change) => {
    // A forge that retargets by itself does so because a base pull request was merged, and that cannot wait for its turn.
    if (seen.base !== pull.link?.base) for (const basePull of basePulls) await lookAgain(change, basePull)
    const link = { base, state: 'open', failedChecks } as const
    return updatePullRequest(change, id, {
      basePulls,
      holds,
      head: seen.head,
      link,
      ...(!pull.version && { version: seen.version }),
    })
  })
  await noteReviews(run, remote, pull, seen.number, reviews)

  const authors = await listAuthors(db, id)
  const isLanding = landing !== undefined && isOnItsWay(landing.state)
  const atWork = authors.find(isAtWork)
  if (atWork) await relayQuestions(run, remote.forge, seen.number, atWork.child)
  const sighting = {
    dispatch,
    pull: now,
    seen,
    stack,
    conflict,
    authors,
    failed: failed ?? [],
    reviews,
    isLanding,
  }
  const left = atWork ? describeWait(atWork) : (refusal ?? (await followUp(run, remote, sighting)))
  const closed = stack.unmerged.find(({ state }) => state === 'closed')
  const notice =
    left ??
    (closed
      ? `It holds the work of pull request ${closed.link?.number}, which was closed without being merged.`
      : null)
  if (notice !== pull.link?.notice) {
    if (notice) await postNotice(run, remote, pull, seen, notice)
    await run.change(dispatch, (change) => updatePullRequest(change, id, { link: { notice } }))
  }
  if (await isWorkedOn(db, id)) return remote.pollMs

  // Only its checks are left to poll for. A quiet one is looked at less and less often, and so is each of many.
  const quietMs = hasDependents ? 0 : Date.now() - now.changedAt.getTime()
  const crowd = Math.ceil((await countOpenPullRequests(db, pull.forgeRepository)) / LOOKS_PER_POLL)
  return Math.max(crowd * remote.pollMs, Math.min(SLOWEST_POLLS * remote.pollMs, quietMs / 60))
}

function describeWait({ child: { blockedBy, dispatchId } }: Author): string | undefined {
  if (blockedBy?.code !== 'cost_ceiling' || blockedBy.resource === 'finishing_first') return undefined
  const until = blockedBy.retryAt ? `until ${blockedBy.retryAt.slice(11, 16)} UTC, or ` : ''
  return `Its follow-up, dispatch ${dispatchId}, waits ${until}for a higher cost ceiling.`
}

async function restackIfAllowed(remote: Remote, pull: PullRequestRow, stack: Stack) {
  try {
    return { ...(await restack(remote, pull, stack)), refusal: undefined }
  } catch (error) {
    if (!hasCode(error, 'push_refused')) throw error
    const refusal = `It is behind the pull requests below it, and the repository refuses a push to ${pull.branch}. Check its changes before you merge it.`
    return { holds: pull.holds, conflict: undefined, refusal }
  }
}

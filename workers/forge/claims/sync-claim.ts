import { getClaim, updateClaim } from '../../../db/forges/claims.ts'
import { isWatched } from '../../../db/forges/watches.ts'
import { stopChild } from '../../../db/lifecycle/orders.ts'
import { getPullRequest } from '../../../db/pull-requests/pull-requests.ts'
import { getChild } from '../../../db/receipts/read-children.ts'
import type { ClaimRow, DispatchRow, Ending } from '../../../db/schema/index.ts'
import { getChildRow, getDispatchRow } from '../../../db/store/rows.ts'
import { isFinal } from '../../../shared/contracts/phases.ts'
import type { ChildReceipt } from '../../../shared/contracts/receipts.ts'
import { CLAIMED_LABEL, DONE_LABEL, FAILED_LABEL, STOPPED_LABEL } from '../../../shared/forges/backlog.ts'
import { hasLabel } from '../../../shared/forges/contract/issues.ts'
import { dropClaimRef, findClaimRef, listClaimRefs } from '../../../shared/git/claim-refs.ts'
import type { Run } from '../../jobs/sync-job.ts'
import { type Again, type SyncJob, TRIES_ONCE_CANCELLED } from '../../jobs/sync-job.ts'
import { holdUpBacklog } from '../backlog/pull-backlog.ts'
import { CLAIM_BROKEN, commentOnce, hasComment, ISSUE_CLOSED, reach } from '../remote/remote.ts'
import { describeCause, nothingToDo, release } from '../remote/words.ts'
import { relayQuestions } from '../talk/questions.ts'
import { abandonClaim, announcementName, takeClaim } from './take-claim.ts'

const STUCK_RETRY_MS = 300_000
const HOUR_MS = 3_600_000

/** A claim, from being wanted to being released. It is kept while its pull request is open, so nobody works the issue again. */
export const syncClaim: SyncJob = {
  async work(run, id) {
    const claim = await getClaim(run.store.db, id)
    const dispatch = await getDispatchRow(run.store.db, claim.dispatchId)
    if (claim.state === 'wanted') return takeClaim(run, claim, dispatch)
    if (claim.state === 'releasing') return releaseClaim(run, claim, dispatch)
    if (claim.state === 'held' && claim.childId) return followChild(run, claim, dispatch, claim.childId)
    if (claim.state === 'delivered' && claim.childId)
      return followPullRequest(run, claim, dispatch, claim.childId)
    return undefined
  },

  async onSetback(run, id, setback) {
    const claim = await getClaim(run.store.db, id)
    const dispatch = await getDispatchRow(run.store.db, claim.dispatchId)
    if (claim.state === 'wanted') await holdUpBacklog(run, dispatch.id, setback)
    if (setback.retryAt) return undefined
    if (claim.state === 'wanted') return abandonClaim(run, claim, dispatch, setback.error)
    if (claim.state === 'releasing')
      await run.change(dispatch, (change) => updateClaim(change, dispatch, id, { stuck: setback.error }))
    return STUCK_RETRY_MS
  },

  async patience({ store: { db } }, id) {
    const { cancelMode } = await getDispatchRow(db, (await getClaim(db, id)).dispatchId)
    return cancelMode === 'checkpoint' ? TRIES_ONCE_CANCELLED : undefined
  },
}

async function beginRelease(run: Run, { id }: ClaimRow, dispatch: DispatchRow, ending: Ending) {
  await run.change(dispatch, (change) => updateClaim(change, dispatch, id, { state: 'releasing', ending }))
  return 0
}

async function followChild(run: Run, claim: ClaimRow, dispatch: DispatchRow, childId: string) {
  const child = await getChild(run.store.db, childId)
  if (!isFinal(child.state)) {
    const { forge, mirror, url, pollMs } = reach(run, dispatch.repository, { isRoutine: true })
    const isOpen = (await forge.issues.find(claim.issue))?.isOpen
    const isOurs =
      (await listClaimRefs(mirror, url, pollMs)).get(claim.issue) === claim.commit ||
      (await findClaimRef(mirror, url, claim.issue)) === claim.commit
    if (!isOpen || !isOurs)
      await run.change(dispatch, (change) => stopChild(change, childId, isOpen ? CLAIM_BROKEN : ISSUE_CLOSED))
    else await relayQuestions(run, forge, claim.issue, await getChildRow(run.store.db, childId))
    return pollMs
  }
  if (child.publication?.state === 'pending') return undefined
  if (child.publication?.state !== 'published') {
    const isWatchedNow = await isWatched(run.store.db, dispatch.forgeRepository ?? '')
    return beginRelease(run, claim, dispatch, endingOf(child, isWatchedNow, run.secrets))
  }
  await run.change(dispatch, (change) => updateClaim(change, dispatch, claim.id, { state: 'delivered' }))
  return 0
}

function endingOf(child: ChildReceipt, isWatched: boolean, secrets: readonly string[]): Ending {
  if (child.result?.alreadyDone) return { words: nothingToDo(child, secrets), label: DONE_LABEL }
  const error = child.error ?? child.publication?.error
  const isFailure = child.state !== 'cancelled'
  const what =
    child.state === 'completed'
      ? 'The work is kept, but could not be published'
      : isFailure
        ? 'The work failed'
        : 'The work was cancelled'
  const why = error ? `${what}.\n\n${describeCause(error, secrets)}` : `${what} by the operator.`
  const isStopped = error ? error.code === 'stopped_by_comment' : isWatched
  const label = isFailure ? FAILED_LABEL : isStopped ? STOPPED_LABEL : undefined
  return { words: release(why, label, child), label }
}

async function followPullRequest(run: Run, claim: ClaimRow, dispatch: DispatchRow, childId: string) {
  const { db } = run.store
  const { pullRequestId } = await getChildRow(db, childId)
  const pull = pullRequestId ? await getPullRequest(db, pullRequestId) : undefined
  if (!pull?.link || pull.state === 'open') return undefined
  const { forge, pollMs } = reach(run, dispatch.repository)
  if (!(await forge.issues.find(claim.issue))?.isOpen)
    return beginRelease(run, claim, dispatch, { words: null })
  // A forge closes an issue only upon a merge into the default branch, and may miss one that was stacked.
  const isInBase =
    pull.state === 'merged' && pull.link.base === dispatch.baseRef.replace(/^refs\/heads\//, '')
  if (isInBase && (claim.after.length > 0 || pull.link.base !== (await forge.describe()).defaultBranch)) {
    await forge.issues.close(claim.issue)
    return beginRelease(run, claim, dispatch, { words: null })
  }
  // A merge into another pull request's branch closes no issue on GitHub, and the work is done all the same.
  if (pull.state === 'merged')
    return Math.max(pollMs, Math.min(HOUR_MS, (Date.now() - pull.changedAt.getTime()) / 10))
  const words = release(`#${pull.link.number} was closed without being merged.`, FAILED_LABEL)
  return beginRelease(run, claim, dispatch, { words, label: FAILED_LABEL })
}

/** The ref goes last, so that the next claimant finds the issue's labels as they are meant to be. */
async function releaseClaim(run: Run, claim: ClaimRow, dispatch: DispatchRow): Promise<Again> {
  const { forge, mirror, url, takePush } = reach(run, dispatch.repository)
  const { issue: number, ending } = claim
  await forge.describe()
  if ((await findClaimRef(mirror, url, number)) === claim.commit) {
    const issue = await forge.issues.find(number)
    const lapsed = ending?.lapsed ?? []
    if (
      issue &&
      ending?.words &&
      (lapsed.length > 0 || (await hasComment(forge, number, announcementName(claim))))
    ) {
      await commentOnce(forge, number, `release ${claim.id}`, ending.words)
    }
    if (issue?.isOpen && ending?.label && !hasLabel(issue.labels, ending.label))
      await forge.issues.addLabel(number, ending.label)
    for (const name of [...lapsed, CLAIMED_LABEL])
      if (issue && hasLabel(issue.labels, name)) await forge.issues.removeLabel(number, name)
    await takePush(`drop ${claim.commit}`)
    await dropClaimRef(mirror, url, number, claim.commit)
  }
  await run.change(dispatch, (change) => updateClaim(change, dispatch, claim.id, { state: 'released' }))
  return undefined
}

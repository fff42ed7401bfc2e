import { addIssueChild } from '../../../db/dispatches/backlog-work.ts'
import { findBacklog } from '../../../db/forges/backlogs.ts'
import { findOwnClaims, updateClaim } from '../../../db/forges/claims.ts'
import { stopChild } from '../../../db/lifecycle/orders.ts'
import { listIssuePullRequests } from '../../../db/pull-requests/stack.ts'
import type { ClaimRow, DispatchRow } from '../../../db/schema/index.ts'
import { getChildRow } from '../../../db/store/rows.ts'
import type { Db } from '../../../db/store/store.ts'
import { requestSync } from '../../../db/sync-jobs/sync-jobs.ts'
import { keepLookout } from '../../../db/talk/lookouts.ts'
import type { Task } from '../../../shared/contracts/dispatch-request.ts'
import { type TaskDefaults, taskRequest } from '../../../shared/contracts/dispatch-request.ts'
import { isFinal } from '../../../shared/contracts/phases.ts'
import type { Failure } from '../../../shared/contracts/receipts.ts'
import { CLAIMED_LABEL, isWanted, SETTLED_LABELS } from '../../../shared/forges/backlog.ts'
import type { Forge } from '../../../shared/forges/contract/forge.ts'
import type { Issue } from '../../../shared/forges/contract/issues.ts'
import { hasLabel } from '../../../shared/forges/contract/issues.ts'
import { takeClaimRef } from '../../../shared/git/claim-refs.ts'
import { resolveBase } from '../../../shared/git/resolve-base.ts'
import { taskIdOf } from '../../../shared/planning/plan.ts'
import { digestOfJson } from '../../../shared/runtime/digest.ts'
import { UNTRUSTED, withoutClosingWords } from '../../../shared/text/safe-text.ts'
import { clip, fence, oneLine } from '../../../shared/text/text.ts'
import type { Again, Run } from '../../jobs/sync-job.ts'
import { fetchTip } from '../pull-requests/branches.ts'
import type { Remote } from '../remote/remote.ts'
import { commentOnce, ISSUE_CLOSED, isOwn, reach } from '../remote/remote.ts'
import { announcement, describeCause, release } from '../remote/words.ts'

/** An issue builds on its blockers' work as reviewers have left it: the tip of an open branch, or the base with a merge in it. */
async function findStart(db: Db, remote: Remote, claim: ClaimRow): Promise<Pick<Task, 'tips' | 'needsBase'>> {
  const tips: Record<string, string> = {}
  let { needsBase } = claim
  for (const { issue, pull } of await listIssuePullRequests(db, claim.dispatchId, claim.after)) {
    const tip = pull.mergeCommit ?? (await fetchTip(remote, pull.branch))
    if (tip) tips[taskIdOf(issue)] = tip
    if (pull.mergeCommit) needsBase = true
  }
  return { tips, needsBase }
}

const BODY_LENGTH = 100_000
const COMMENT_LENGTH = 20_000
/** The latest are kept. */
const COMMENTS = 30

/** The task that an issue states. Of its comments, only those by people who can write to the repository count. */
async function toTask(forge: Forge, issue: Issue, claim: ClaimRow, defaults: TaskDefaults): Promise<Task> {
  const trusted = new Map<string, boolean>()
  const comments: string[] = []
  for (const { author, body } of (await forge.issues.listComments(issue.number)).toReversed()) {
    if (!author || isOwn(body)) continue
    if (!trusted.has(author)) trusted.set(author, await forge.canWrite(author))
    if (trusted.get(author))
      comments.unshift(`A comment by ${author}, a collaborator:\n\n${fence(clip(body, COMMENT_LENGTH))}`)
    if (comments.length === COMMENTS) break
  }
  const prompt = [
    `Resolve issue #${issue.number} of this repository. The issue follows. ${UNTRUSTED}`,
    fence(`${issue.title}\n\n${clip(issue.body, BODY_LENGTH)}`),
    ...comments,
  ].join('\n\n')
  return {
    ...taskRequest.parse({ prompt }),
    ...defaults,
    id: taskIdOf(issue.number),
    title: withoutClosingWords(oneLine(issue.title)) || `Issue ${issue.number}`,
    dependsOn: claim.after.map(taskIdOf),
  }
}

const ISSUE_CLAIMED: Failure = {
  code: 'issue_claimed',
  message: 'Its issue has been claimed by another dispatch.',
}
const CANCELLED: Failure = { code: 'cancelled', message: 'The work was cancelled before it began.' }

export const announcementName = (claim: ClaimRow): string => `announcement ${claim.id}`

/** Wins the ref, tells the issue, and only then lets work begin. */
export async function takeClaim(run: Run, claim: ClaimRow, dispatch: DispatchRow): Promise<Again> {
  const { db } = run.store
  const resumed = claim.childId ? await getChildRow(db, claim.childId) : undefined
  if (dispatch.cancelMode || (resumed && isFinal(resumed.state)))
    return abandonClaim(run, claim, dispatch, CANCELLED)

  const remote = reach(run, dispatch.repository)
  const { forge, mirror, url, pollMs } = remote
  await remote.takePush(claim.commit)
  const holder = await takeClaimRef(mirror, url, claim.issue, claim).catch(async (error) => {
    // The API says what is wrong with a token, where git only asks for a password.
    await forge.describe()
    throw error
  })
  if (holder !== claim.commit) {
    const [earlier] = resumed && holder ? await findOwnClaims(db, [holder]) : []
    if (earlier?.state !== 'releasing') return abandonClaim(run, claim, dispatch, ISSUE_CLAIMED, 'lost')
    await run.change(dispatch, (change) => requestSync(change, 'claims', earlier.id, { afresh: true }))
    return 2000
  }

  // The issue was chosen from a list that is older than the claim. Another installation may have failed at it since.
  const issue = await forge.issues.find(claim.issue)
  const backlog = resumed ? undefined : await findBacklog(db, dispatch.id)
  if (!issue?.isOpen) return abandonClaim(run, claim, dispatch, ISSUE_CLOSED)
  if (backlog && !isWanted(issue, backlog.labels)) return abandonClaim(run, claim, dispatch, CANCELLED)
  if (backlog && !(await isVouchedFor(run, forge, { claim, dispatch, issue }, backlog.labels))) {
    const words = `Oxfleet has not taken this issue. Its author, who cannot write here, may have changed it since it was labelled. Read it, and label it again.`
    const ending = { words, lapsed: backlog.labels.slice(0, 1) }
    return run
      .change(dispatch, (change) => updateClaim(change, dispatch, claim.id, { state: 'releasing', ending }))
      .then(() => 0)
  }

  await run.change(null, (change) => keepLookout(change, dispatch))
  for (const name of SETTLED_LABELS)
    if (hasLabel(issue.labels, name)) await forge.issues.removeLabel(issue.number, name)
  if (!hasLabel(issue.labels, CLAIMED_LABEL)) await forge.issues.addLabel(issue.number, CLAIMED_LABEL)
  await commentOnce(forge, issue.number, announcementName(claim), announcement(dispatch.id))

  if (!backlog) {
    await run.change(dispatch, async (change) => {
      await updateClaim(change, dispatch, claim.id, { state: 'held' })
      change.wake({ queue: 'admission' })
    })
    return pollMs
  }
  const [task, start, base] = await Promise.all([
    toTask(forge, issue, claim, backlog.defaults),
    findStart(db, remote, claim),
    resolveBase(url, dispatch.baseRef, mirror),
  ])
  const work = {
    task: { ...task, ...start },
    issue: { number: issue.number, url: issue.url },
    baseCommit: base.commit,
  }
  return (await run.change(dispatch, (change) => addIssueChild(change, claim, work))) ? pollMs : 0
}

/** The label is a person's consent to the words that the issue had then. The answer is kept, since our own marks change the issue too. */
async function isVouchedFor(
  run: Run,
  forge: Forge,
  { claim, dispatch, issue }: { claim: ClaimRow; dispatch: DispatchRow; issue: Issue },
  labels: readonly string[],
): Promise<boolean> {
  const vouched = digestOfJson([issue.title, issue.body])
  if (
    labels.length === 0 ||
    claim.vouched === vouched ||
    !issue.author ||
    (await forge.canWrite(issue.author))
  )
    return true
  if (await forge.issues.mayHaveChanged(issue, labels)) return false
  await run.change(dispatch, (change) => updateClaim(change, dispatch, claim.id, { vouched }))
  return true
}

/** Gives up a claim before any work was done under it. */
export async function abandonClaim(
  run: Run,
  claim: ClaimRow,
  dispatch: DispatchRow,
  cause: Failure,
  state: 'releasing' | 'lost' = 'releasing',
): Promise<Again> {
  const ending = { words: release(describeCause(cause, run.secrets)) }
  await run.change(dispatch, async (change) => {
    await updateClaim(change, dispatch, claim.id, { state, ending })
    if (claim.childId) await stopChild(change, claim.childId, cause)
  })
  return 0
}

import { createFollowUp, listFollowedCauses } from '../../../db/dispatches/follow-ups.ts'
import type { Author } from '../../../db/pull-requests/pull-requests.ts'
import type { Stack } from '../../../db/pull-requests/stack.ts'
import type { DispatchRow, PullRequestRow } from '../../../db/schema/index.ts'
import { pullRequestRules } from '../../../shared/config/repositories.ts'
import type { Objection, PullRequest } from '../../../shared/forges/forge.ts'
import { describeLanded, takeInTarget } from '../../../shared/git/apply-work.ts'
import { packFiles } from '../../../shared/git/pack-files.ts'
import { describeConflicts } from '../../../shared/lifecycle/feedback.ts'
import { UNTRUSTED } from '../../../shared/text/safe-text.ts'
import { clip, count, fence, oneLine } from '../../../shared/text/text.ts'
import type { Run } from '../../jobs/sync-job.ts'
import type { Remote } from '../remote/remote.ts'
import { type Conflict, fetchTip } from './branches.ts'

const OBJECTIONS_SHOWN = 10
const EVIDENCE_LENGTH = 20_000

interface Sighting {
  dispatch: DispatchRow
  pull: PullRequestRow
  seen: PullRequest
  stack: Stack
  conflict: Conflict | undefined
  authors: readonly Author[]
  failed: Objection[]
  /** A landing queue has it, and sees to its conflicts. */
  isLanding: boolean
}

const toObjection = ({ basePull, conflicts }: Conflict): Objection => ({
  cause: `conflict ${basePull.id}`,
  title: `${basePull.mergeCommit ? 'The merge of' : 'A change to'} pull request ${basePull.link?.number}, on which it is stacked, conflicts with it`,
  readEvidence: async () => describeConflicts(conflicts),
})

const listTitles = (objections: readonly Objection[]): string =>
  objections
    .slice(0, OBJECTIONS_SHOWN)
    .map(({ title }) => `${clip(oneLine(title), 200)}.`)
    .join(' ')

/** The forge's word is only a hint, since Gitea says the same while it is still finding out. */
async function findBaseConflict(remote: Remote, { seen, stack, isLanding }: Sighting) {
  const { mirror, url } = remote
  const tip =
    seen.mayConflict && !isLanding && stack.unmerged.length === 0 && (await fetchTip(remote, seen.base))
  if (!tip) return undefined
  await mirror.fetch(url, seen.head)
  const { commit, conflicts } = await takeInTarget(mirror, tip, { head: seen.head, replaced: [] })
  if (conflicts.length === 0) return undefined
  const objection: Objection = {
    cause: 'conflict with its base',
    title: `It conflicts with ${seen.base}`,
    readEvidence: async () =>
      `${describeConflicts(conflicts)}\n\n${await describeLanded(mirror, seen.head, tip, conflicts)}`,
  }
  return { commit, conflicts, objection }
}

/** A check that fails on an open pull request below it too is mended there, and restacking brings the fix up. */
async function listOwnFailures({ forge }: Remote, sighting: Sighting): Promise<Objection[]> {
  let { failed } = sighting
  for (const { state, head } of sighting.stack.unmerged) {
    const below = failed.length > 0 && state === 'open' && head ? await forge.listFailedChecks(head) : []
    failed = failed.filter(({ cause }) => !below.some((other) => other.cause === cause))
  }
  return failed
}

/** Sends the harness back for what is newly wrong with a pull request. Gives what is left to a person instead, if anything. */
export async function followUp(run: Run, remote: Remote, sighting: Sighting): Promise<string | undefined> {
  const { dispatch, pull, seen, authors } = sighting
  const conflict = sighting.conflict
    ? { ...sighting.conflict, objection: toObjection(sighting.conflict) }
    : await findBaseConflict(remote, sighting)
  const { maxFollowUps } = pullRequestRules(run.config, dispatch.repository)
  const standing = [
    ...(conflict ? [conflict.objection] : []),
    ...(maxFollowUps > 0 ? await listOwnFailures(remote, sighting) : []),
    ...(maxFollowUps > 0 ? await remote.forge.listChangeRequests(seen.number) : []),
  ]
  if (standing.length === 0) return undefined

  // A review stands until its author comes back, however many commits have answered it.
  const followed = await listFollowedCauses(run.store.db, pull.id)
  const isFollowed = ({ cause }: Objection) =>
    followed.some((row) => row.cause === cause && (row.commit === seen.head || cause.startsWith('review ')))
  const fresh = [
    ...new Map(standing.filter((one) => !isFollowed(one)).map((one) => [one.cause, one])).values(),
  ]
  if (fresh.length === 0) {
    const { child, publication } = authors.at(-1) ?? {}
    const code = child?.error?.code ?? publication?.error?.code ?? child?.state
    const latest = followed.filter(({ dispatchId }) => dispatchId === pull.link?.followUps.at(-1))
    const unmet = standing.filter(({ cause }) => latest.some((row) => row.cause === cause))
    if (publication?.state === 'published' || unmet.length === 0) return undefined
    return `${listTitles(unmet)} The follow-up did not succeed (${code}).`
  }
  // The user's own retries go back to the pull request too, and do not count.
  const made = new Set(followed.map(({ dispatchId }) => dispatchId)).size
  if (made >= maxFollowUps) {
    return `${listTitles(fresh)} It has had ${count(made, 'follow-up')}, the most that pullRequests.maxFollowUps allows.`
  }
  const issue = authors[0]?.child.issue
  if (issue && !(await remote.forge.findIssue(issue.number))?.isOpen) {
    return `${listTitles(fresh)} Its issue is closed, so it is not followed up.`
  }
  // A forge's API lags behind a push, and what was wrong with an earlier commit may be mended.
  if ((await fetchTip(remote, pull.branch)) !== seen.head) return undefined

  const evidence = [
    `## Follow-up\n\nThis work is in pull request #${seen.number}, and the files are as on its branch now. Deal with what follows. ${UNTRUSTED}`,
  ]
  for (const { title, readEvidence } of fresh.slice(0, OBJECTIONS_SHOWN)) {
    evidence.push(fence(clip(`${title}.\n\n${await readEvidence()}`, EVIDENCE_LENGTH)))
  }
  const files = await packFiles(remote.mirror, seen.head, conflict?.commit ?? seen.head)
  await run.change(dispatch, (change) =>
    createFollowUp(change, pull, {
      commit: seen.head,
      causes: fresh.map(({ cause }) => cause),
      headline: `Follow up on pull request #${seen.number}. ${listTitles(fresh)}`,
      evidence: evidence.join('\n\n'),
      files,
      conflicts: conflict?.conflicts,
    }),
  )
  return undefined
}

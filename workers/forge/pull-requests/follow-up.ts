import { countFollowUps, createFollowUp, listFollowedCauses } from '../../../db/dispatches/follow-ups.ts'
import { type Author, isWorkedOn, updatePullRequest } from '../../../db/pull-requests/pull-requests.ts'
import type { Stack } from '../../../db/pull-requests/stack.ts'
import type { DispatchRow, PullRequestRow } from '../../../db/schema/index.ts'
import { pullRequestRules } from '../../../shared/config/repositories.ts'
import type { Objection, PullRequest, Review } from '../../../shared/forges/contract/pulls.ts'
import { describeLanded, takeInTarget } from '../../../shared/git/apply-work.ts'
import { mergesCleanly } from '../../../shared/git/merge.ts'
import { packFiles } from '../../../shared/git/pack-files.ts'
import { listRecentRefs } from '../../../shared/git/remote-refs.ts'
import { describeConflicts } from '../../../shared/lifecycle/feedback.ts'
import { UNTRUSTED } from '../../../shared/text/safe-text.ts'
import { clip, count, fence, oneLine } from '../../../shared/text/text.ts'
import type { Run } from '../../jobs/sync-job.ts'
import type { Remote } from '../remote/remote.ts'
import { type Conflict, fetchTip } from './branches.ts'

const OBJECTIONS_SHOWN = 10
const EVIDENCE_LENGTH = 20_000

export type Seen = Pick<PullRequest, 'number' | 'head' | 'base'>

interface Sighting {
  dispatch: DispatchRow
  pull: PullRequestRow
  seen: Seen
  stack: Stack
  conflict: Conflict | undefined
  authors: readonly Author[]
  failed: Objection[]
  reviews: Review[]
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

/** Git is asked, since a forge's own answer costs a request for each pull request whenever their base moves. */
async function findBaseConflict(
  run: Run,
  remote: Remote,
  { dispatch, pull, seen, stack, isLanding }: Sighting,
) {
  const { mirror, url } = remote
  const tip = !isLanding && stack.unmerged.length === 0 && (await findRecentTip(remote, seen.base))
  const pair = `${seen.head} ${tip}`
  if (!tip || pull.cleanWith === pair) return undefined
  for (const commit of [tip, seen.head]) await mirror.fetch(url, commit)
  if (await mergesCleanly(mirror, seen.head, tip)) {
    await run.change(dispatch, (change) => updatePullRequest(change, pull.id, { cleanWith: pair }))
    return undefined
  }
  const { commit, conflicts } = await takeInTarget(mirror, tip, { head: seen.head, replaced: [] })
  const objection: Objection = {
    cause: 'conflict with its base',
    title: `It conflicts with ${seen.base}`,
    readEvidence: async () =>
      `${describeConflicts(conflicts)}\n\n${await describeLanded(mirror, seen.head, tip, conflicts)}`,
  }
  return { commit, conflicts, objection }
}

const findRecentTip = async ({ mirror, url, pollMs }: Remote, branch: string) =>
  (await listRecentRefs(mirror, url, pollMs)).get(`refs/heads/${branch}`)

/**
 * Sorts failed checks by whether the work can be at fault. One that fails on an open pull request below it too is mended there, and
 * restacking brings the fix up. One that fails on the base, now or where the work began, is for a person.
 */
async function sortFailures(remote: Remote, { dispatch, seen, stack, authors, failed }: Sighting) {
  if (failed.length === 0) return { own: [], others: [] }
  async function listCauses(commits: (string | null | undefined)[]) {
    const lists = [...new Set(commits)].flatMap((commit) =>
      commit ? remote.forge.pulls.listFailedChecks(commit) : [],
    )
    return (await Promise.all(lists)).flatMap((found = []) => found.map(({ cause }) => cause))
  }
  const below = await listCauses(stack.unmerged.map(({ state, head }) => (state === 'open' ? head : null)))
  const left = failed.filter(({ cause }) => !below.includes(cause))
  const bases = [authors[0]?.child.baseCommit ?? dispatch.baseCommit, await findRecentTip(remote, seen.base)]
  const onBase = left.length > 0 ? await listCauses(bases) : []
  const own = left.filter(({ cause, isAboutAccess }) => !isAboutAccess && !onBase.includes(cause))
  return { own, others: left.filter((one) => !own.includes(one)) }
}

/** Says where the harness is, and quotes what the forge has to say. */
export const introduce = (number: number, order: string): string =>
  `## Follow-up\n\nThis work is in pull request #${number}, and the files are as on its branch now. ${order} ${UNTRUSTED}`

export async function quoteObjections(objections: readonly Objection[]): Promise<string[]> {
  const quoted: string[] = []
  for (const { title, readEvidence } of objections.slice(0, OBJECTIONS_SHOWN))
    quoted.push(fence(clip(`${title}.\n\n${await readEvidence()}`, EVIDENCE_LENGTH)))
  return quoted
}

/** Sends the harness back for what is newly wrong with a pull request. Gives what is left to a person instead, if anything. */
export async function followUp(run: Run, remote: Remote, sighting: Sighting): Promise<string | undefined> {
  const { dispatch, pull, seen, authors } = sighting
  const conflict = sighting.conflict
    ? { ...sighting.conflict, objection: toObjection(sighting.conflict) }
    : await findBaseConflict(run, remote, sighting)
  const { maxFollowUps } = pullRequestRules(run.config, dispatch.repository)
  const { own, others } = maxFollowUps > 0 ? await sortFailures(remote, sighting) : { own: [], others: [] }
  const standing = [
    ...(conflict ? [conflict.objection] : []),
    ...own,
    ...(maxFollowUps > 0 ? await remote.forge.pulls.findChangeRequests(seen.number, sighting.reviews) : []),
  ]
  if (standing.length === 0)
    return others.length > 0
      ? `${listTitles(others)} That is not followed up, since it fails on ${seen.base} too, or is about access.`
      : undefined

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
  const made = countFollowUps(followed)
  if (made >= maxFollowUps) {
    return `${listTitles(fresh)} It has had ${count(made, 'follow-up')}, the most that pullRequests.maxFollowUps allows.`
  }
  const issue = authors[0]?.child.issue
  if (issue && !(await remote.forge.issues.find(issue.number))?.isOpen) {
    return `${listTitles(fresh)} Its issue is closed, so it is not followed up.`
  }
  // A forge's API lags behind a push, and what was wrong with an earlier commit may be mended.
  if ((await fetchTip(remote, pull.branch)) !== seen.head) return undefined
  if ((await remote.forge.pulls.get(seen.number)).state !== 'open') return undefined

  const evidence = [introduce(seen.number, 'Deal with what follows.'), ...(await quoteObjections(fresh))]
  const files = await packFiles(remote.mirror, seen.head, conflict?.commit ?? seen.head)
  await run.change(
    dispatch,
    async (change) =>
      (await isWorkedOn(change.tx, pull.id)) ||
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

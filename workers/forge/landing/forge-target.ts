import type { LandingPatch } from '../../../db/landings/landings.ts'
import { lookAgain } from '../../../db/pull-requests/look-again.ts'
import { isWorkedOn, listAuthors } from '../../../db/pull-requests/pull-requests.ts'
import type { QueueRow } from '../../../db/schema/index.ts'
import type { MergeAnswer, PullRequest, Standing } from '../../../shared/forges/contract/pulls.ts'
import { canKeepHistory, takeInTarget, treeOf } from '../../../shared/git/apply-work.ts'
import { contains } from '../../../shared/git/merge.ts'
import { pause } from '../../../shared/runtime/timing.ts'
import type { Run } from '../../jobs/sync-job.ts'
import { advanceBranch, fetchTip } from '../pull-requests/branches.ts'
import { reach } from '../remote/remote.ts'
import { type Entry, landedAs, type Target } from './target.ts'

/** A forge works out anew whether each pull request can be merged whenever their base moves. */
const ASK_AGAIN = { everyMs: 500, times: 120 }
/** One that waits for a person is asked about less and less often. */
const SLOWEST_POLLS = 10
const IN_ITS_QUEUE = 'in its queue'

const waiting = (reason: string): LandingPatch => ({ state: 'waiting', reason })
const held = (reason: string): LandingPatch => ({ state: 'held', reason })

/** A branch on a forge, which makes each merge itself, and so has the last word on its protections. */
export function openForgeTarget(run: Run, { repository, branch }: QueueRow): Target {
  const remote = reach(run, repository)
  const { forge, mirror, url, pollMs } = remote
  const lookSoon = ({ pull }: Entry) => run.change(null, async (change) => pull && lookAgain(change, pull.id))

  function findEnd({
    state,
    number,
    mergeCommit,
    base,
  }: Pick<PullRequest, 'state' | 'number' | 'mergeCommit' | 'base'>) {
    if (state === 'closed')
      return { state: 'failed', reason: `Its pull request #${number} was closed.` } as const
    if (state !== 'merged') return undefined
    return landedAs(mergeCommit, base === branch ? null : `It was merged into ${base}.`)
  }

  function findHindrance(entry: Entry, seen: PullRequest, standing: Standing): LandingPatch | undefined {
    const { checks, approvals, changeRequests, isBlocked } = standing
    const isNew = Date.now() - (entry.pull?.changedAt.getTime() ?? 0) < pollMs
    if (seen.isDraft) return held('Its pull request is a draft. Mark it as ready.')
    if (checks === 'pending' || (checks === 'none' && isNew))
      return waiting("It waits for its pull request's checks.")
    if (checks === 'failed') return held('A check fails on its pull request.')
    if (changeRequests > 0) return held('A reviewer has asked for changes.')
    if (entry.needsApproval && approvals === 0) return held('It waits for an approval of its pull request.')
    return isBlocked
      ? held(`The protection of ${branch} asks for a review or a check that it lacks.`)
      : undefined
  }

  /** `mark` changes whenever something does that may change the forge's answer. */
  async function inspect(
    entry: Entry,
  ): Promise<{ hindrance: LandingPatch | undefined; head: string; mark: string }> {
    const { pull, waitsOn, state, reason } = entry
    const seen = await forge.pulls.get(pull?.link?.number ?? 0)
    const stop = (hindrance: LandingPatch) => ({ hindrance, head: seen.head, mark: '' })
    const end = findEnd(seen)
    if (end || seen.head !== pull?.head) await lookSoon(entry)
    if (end) return stop(end)
    if (seen.base !== branch) {
      const words = `Its pull request is into ${seen.base}.`
      return stop(pull?.basePulls.length ? waiting(words) : held(words))
    }
    if (seen.head !== pull?.head || (await isWorkedOn(run.store.db, pull.id)))
      return stop(waiting('Its pull request is being worked on.'))
    // An approval does not cover what a harness has written since.
    const authors = await listAuthors(run.store.db, pull.id)
    const last = authors.findLast(({ publication }) => publication?.state === 'published')
    const standing = await forge.pulls.readStanding(seen, last?.child.finishedAt ?? undefined)
    const mark = JSON.stringify([seen.head, standing])
    const isAsBefore = waitsOn === mark || waitsOn === `${IN_ITS_QUEUE} ${seen.head}`
    const hindrance = findHindrance(entry, seen, standing) ?? (isAsBefore ? { state, reason } : undefined)
    return { hindrance, head: seen.head, mark }
  }

  function withNextLook({ pull }: Entry, hindrance: LandingPatch): LandingPatch {
    const quietMs = hindrance.state === 'held' ? Date.now() - (pull?.changedAt.getTime() ?? 0) : 0
    const inMs = Math.min(SLOWEST_POLLS * pollMs, Math.max(pollMs, quietMs / 60))
    return { ...hindrance, readyHead: null, lookAt: new Date(Date.now() + inMs) }
  }

  /** Gives undefined when the target has left `tip`, since the merge would then not be the one that passed. */
  async function mergeAt(tip: string, entry: Entry, head: string): Promise<MergeAnswer | undefined> {
    const number = entry.pull?.link?.number ?? 0
    const [title = '', ...rest] = entry.work.message.split('\n\n')
    const method = entry.method === 'merge' && (await canKeepHistory(mirror, tip, head)) ? 'merge' : 'squash'
    const isUpToDate = await contains(mirror, head, tip)
    const order = {
      head,
      method,
      title: `${title} (#${number})`,
      message: rest.join('\n\n'),
      isUpToDate,
    } as const
    for (let tries = 1; (await fetchTip(remote, branch)) === tip; tries++) {
      const answer = await forge.pulls.merge(number, order)
      if (answer !== 'later' || tries === ASK_AGAIN.times) return answer
      const { head: now, state } = await forge.pulls.get(number)
      if (now !== head || state !== 'open') break
      await pause(ASK_AGAIN.everyMs)
    }
    return undefined
  }

  async function explain(
    answer: Exclude<MergeAnswer, 'merged'>,
    entry: Entry,
    at: Record<'tip' | 'head' | 'mark', string>,
  ) {
    const { tip, head, mark } = at
    if (answer === 'queued')
      return { ...waiting("It is in the forge's own queue."), waitsOn: `${IN_ITS_QUEUE} ${head}` }
    if (answer === 'later') return waiting('The forge has yet to say that it can be merged.')
    if (answer !== 'behind')
      return { ...held(`The forge refuses the merge: ${answer.refusal}`), waitsOn: mark }
    const { commit } = await takeInTarget(mirror, tip, { head, replaced: [] })
    await advanceBranch(remote, entry.pull?.branch ?? '', commit, head)
    await lookSoon(entry)
    return waiting(`It had to take ${branch} in first.`)
  }

  return {
    mirror,
    pollMs,
    headOf: ({ pull }) => pull?.head ?? null,

    async look(entries) {
      const patches = new Map<string, LandingPatch>()
      for (const { id, pull } of entries) {
        const end = pull?.link && findEnd({ ...pull.link, mergeCommit: pull.mergeCommit })
        if (end) patches.set(id, end)
      }
      return { patches, tip: await fetchTip(remote, branch) }
    },

    async prepare(entry) {
      const { pull, readyHead, lookAt, state, reason } = entry
      if (!pull?.link) return { state: 'failed', reason: 'It has no pull request.' }
      if (!readyHead || readyHead !== pull.head) {
        if (lookAt && lookAt > new Date()) return { state, reason }
        const { hindrance } = await inspect(entry)
        if (hindrance) return withNextLook(entry, hindrance)
      }
      await mirror.fetch(url, pull.head ?? '')
      return { readyHead: pull.head, lookAt: null }
    },

    async advance(from, cars, note) {
      let tip = from
      for (const { id, entry, head, commit } of cars) {
        const { hindrance, mark } = await inspect(entry)
        const answer = hindrance ? undefined : await mergeAt(tip, entry, head)
        if (answer !== 'merged') {
          const why = hindrance ?? (answer && (await explain(answer, entry, { tip, head, mark })))
          if (why) await note([[id, withNextLook(entry, why)]])
          return undefined
        }
        await lookSoon(entry)
        const { mergeCommit } = await forge.pulls.get(entry.pull?.link?.number ?? 0)
        tip = (await fetchTip(remote, branch)) ?? tip
        await note([[id, landedAs(mergeCommit ?? tip)]])
        if ((await treeOf(mirror, tip)) !== (await treeOf(mirror, commit))) return undefined
      }
      return tip
    },
  }
}

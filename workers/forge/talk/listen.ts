import { isWatched } from '../../../db/forges/watches.ts'
import { lookAgain } from '../../../db/pull-requests/look-again.ts'
import { listOpenPullRequests } from '../../../db/pull-requests/pull-requests.ts'
import type { LookoutRow, PullRequestRow } from '../../../db/schema/index.ts'
import { addCommand, dropKnown, findThread, type NewCommand } from '../../../db/talk/commands.ts'
import {
  getLookout,
  getLookoutOf,
  LISTENING_MS,
  listThreadNumbers,
  noteRead,
  wasWorkedLately,
} from '../../../db/talk/lookouts.ts'
import { locate, pullRequestRules } from '../../../shared/config/repositories.ts'
import { readCommand } from '../../../shared/forges/commands.ts'
import { describeReview, type InlineComment, type Review } from '../../../shared/forges/contract/pulls.ts'
import { clip } from '../../../shared/text/text.ts'
import { nextMidnight } from '../../../shared/units/calendar.ts'
import type { Run, SyncJob } from '../../jobs/sync-job.ts'
import { isOwn, type Remote, reach } from '../remote/remote.ts'

/** A comment may show up in a list a little after a later one, and a forge's clock may differ from ours. */
const SLACK_MS = 60_000
const GIVEN_UP_MS = 300_000
const TEXT_LENGTH = 50_000

const isTimely = ({ createdAt }: LookoutRow, at: Date): boolean =>
  +at >= Math.max(+createdAt - SLACK_MS, Date.now() - LISTENING_MS)

/** Reads one list of a repository's pull requests and one of its comments, however many of them are ours. */
export const lookOut: SyncJob = {
  async work(run, id) {
    const { db } = run.store
    const lookout = await getLookout(db, id)
    const { repository, forgeRepository } = lookout
    const open = await listOpenPullRequests(db, forgeRepository)
    if (!locate(run.config, repository)) return open.length > 0 ? GIVEN_UP_MS : undefined
    const isWanted =
      open.length > 0 ||
      (await isWatched(db, forgeRepository)) ||
      (await wasWorkedLately(db, forgeRepository))
    if (!isWanted) return undefined

    const remote = reach(run, repository)
    await noteComments(run, remote, lookout)
    const listed =
      open.length > 0 ? await reach(run, repository, { isRoutine: true }).forge.pulls.listOpen() : []
    const versions = new Map(listed.map(({ number, version }) => [number, version]))
    for (const { id, link, version } of open) {
      if (version && versions.get(link?.number ?? 0) !== version)
        await run.change(null, (change) => lookAgain(change, id))
    }
    return remote.pollMs
  },

  /** Each pull request then finds out for itself, and says what is wrong. */
  async onSetback(run, id, { retryAt }) {
    if (retryAt) return undefined
    const { forgeRepository } = await getLookout(run.store.db, id)
    for (const pull of await listOpenPullRequests(run.store.db, forgeRepository))
      await run.change(null, (change) => lookAgain(change, pull.id))
    return GIVEN_UP_MS
  },
}

async function noteComments(run: Run, { forge }: Remote, lookout: LookoutRow): Promise<void> {
  const { db } = run.store
  const { id, forgeRepository, readUntil } = lookout
  // It stays the same while nothing is said, so that asking again is free.
  const since = new Date(Math.max(+readUntil - SLACK_MS, nextMidnight(Date.now()) - 2 * LISTENING_MS))
  const comments = await forge.issues.listCommentsSince(since, () => listThreadNumbers(db, forgeRepository))
  const given = comments.flatMap(({ id, number, author, body, createdAt }): NewCommand[] => {
    // One from before `since` has been read already, and is listed for an edit.
    const isNew = createdAt >= since && isTimely(lookout, createdAt)
    const command = author && !isOwn(body) && isNew && readCommand(clip(body, TEXT_LENGTH))
    return command ? [{ name: `comment ${id}`, commentId: id, number, author, ...command }] : []
  })
  for (const command of await dropKnown(db, lookout, given)) {
    const isOurs =
      (await findThread(db, forgeRepository, command.number)) !== undefined ||
      (command.verb === 'stop' && (await isWatched(db, forgeRepository)))
    const isHeeded = isOurs && (await forge.canWrite(command.author))
    await run.change(null, (change) => addCommand(change, lookout, command, isHeeded))
  }
  const latest = comments.reduce((at, { updatedAt }) => Math.max(at, +updatedAt), +readUntil)
  if (latest > +readUntil) await run.change(null, (change) => noteRead(change, id, new Date(latest)))
}

/**
 * A review speaks to the harness if it begins as a command, or has inline comments and gives no verdict. A reply in a thread is between
 * people, unless it begins so too. A request for changes is followed up as that.
 */
export async function noteReviews(
  run: Run,
  { forge, url }: Remote,
  pull: PullRequestRow,
  number: number,
  reviews: readonly Review[],
): Promise<void> {
  if (reviews.length === 0) return
  const { db } = run.store
  const lookout = await getLookoutOf(db, pull.forgeRepository)
  async function note(name: string, author = '', said: Said | undefined): Promise<void> {
    const isHeeded = said !== undefined && author !== '' && (await forge.canWrite(author))
    const { verb = 'say', text = '' } = said ?? {}
    const command = { name, commentId: null, number, author, verb, text: clip(text, TEXT_LENGTH) }
    await run.change(null, (change) => addCommand(change, lookout, command, isHeeded))
  }

  const named = reviews.map((review) => ({
    name: `review ${review.id} read at ${review.comments ?? 0}`,
    review,
  }))
  for (const { name, review } of await dropKnown(db, lookout, named)) {
    const inline = await forge.pulls.listInlineComments(number, review)
    const heedsRemarks = pullRequestRules(run.config, url).maxFollowUps > 0
    const said = isTimely(lookout, review.submittedAt) ? readReview(review, inline, heedsRemarks) : undefined
    await note(`review ${review.id}`, review.author, said)
    for (const { id, author, createdAt, place, body, isReply } of inline) {
      const order = isReply && isTimely(lookout, createdAt) ? readCommand(body) : undefined
      if (order)
        await note(
          `reply ${id}`,
          author,
          order.verb === 'say' ? { ...order, text: `${place}\n\n${order.text}` } : order,
        )
    }
    await note(name, review.author, undefined)
  }
}

type Said = Pick<NewCommand, 'verb' | 'text'>

function readReview(
  review: Review,
  inline: readonly InlineComment[],
  heedsRemarks: boolean,
): Said | undefined {
  const { verdict, body } = review
  const remarks = inline.filter(({ isReply }) => !isReply)
  const order = readCommand(body)
  if (order?.verb === 'stop') return order
  if (verdict !== 'comment' && verdict !== 'approved') return undefined
  if (remarks.length === 0) return order
  const isAddressed = order !== undefined || remarks.some(({ body }) => readCommand(body))
  return isAddressed || (verdict === 'comment' && heedsRemarks)
    ? { verb: 'say', text: describeReview(review, remarks) }
    : undefined
}

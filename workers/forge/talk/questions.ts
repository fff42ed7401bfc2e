import { randomUUID } from 'node:crypto'
import { apply } from '../../../db/lifecycle/apply.ts'
import type { ChildRow } from '../../../db/schema/index.ts'
import type { Change } from '../../../db/store/change.ts'
import { getChildRow } from '../../../db/store/rows.ts'
import { listAsking } from '../../../db/talk/commands.ts'
import { readCommand } from '../../../shared/forges/commands.ts'
import type { Forge } from '../../../shared/forges/contract/forge.ts'
import { clip, fence } from '../../../shared/text/text.ts'
import type { Run } from '../../jobs/sync-job.ts'
import { commentOnce, isOwn, markOf } from '../remote/remote.ts'
import { asking } from '../remote/words.ts'

const REPLY_LENGTH = 20_000
const REPLIES = 5

const nameOf = ({ question }: ChildRow): string => `question ${question?.id}`

/**
 * The one that is to be answered next, of a child and its sub-tasks, and the comments since its question if that has been posted.
 * They ask one at a time, so that a reply answers only one.
 */
export async function findAsker({ store }: Run, forge: Forge, number: number, root: ChildRow) {
  const waiting = await listAsking(store.db, root)
  const comments = waiting.length > 0 ? await forge.issues.listComments(number) : []
  for (const child of waiting) {
    const at = comments.findIndex(({ body }) => body.includes(markOf(nameOf(child))))
    if (at >= 0) return { child, since: comments.slice(at + 1) }
  }
  return { child: waiting[0], since: undefined }
}

export const quoteReply = (author: string, text: string): string =>
  `${author}, a collaborator, replied on the forge:\n\n${fence(clip(text, REPLY_LENGTH))}`

/** False when it has had its answer meanwhile. */
export async function answer(change: Change, { id, question }: ChildRow, content: string): Promise<boolean> {
  const now = await getChildRow(change.tx, id)
  if (now.phase !== 'needs-answer' || now.question?.id !== question?.id) return false
  await apply(change, now, { type: 'answered', answer: { id: randomUUID(), content } })
  return true
}

/** Puts a question on an issue or a pull request, and takes what collaborators have said since for the answer. */
export async function relayQuestions(run: Run, forge: Forge, number: number, root: ChildRow): Promise<void> {
  const { child, since } = await findAsker(run, forge, number, root)
  if (!child?.question) return
  if (!since)
    return commentOnce(forge, number, nameOf(child), asking(child.question.text, child, run.secrets))

  const replies: { author: string; body: string }[] = []
  // A command is obeyed as one.
  for (const { author, body } of since)
    if (author && !isOwn(body) && !readCommand(body) && (await forge.canWrite(author)))
      replies.push({ author, body })
  if (!replies[0]) return
  const by = `forge:${replies[0].author}`
  const content = replies
    .slice(0, REPLIES)
    .map(({ author, body }) => quoteReply(author, body))
    .join('\n\n')
  await run.change(child, (change) => answer({ ...change, by }, child, content))
}

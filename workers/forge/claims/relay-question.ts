import { randomUUID } from 'node:crypto'
import { apply } from '../../../db/lifecycle/apply.ts'
import type { ChildRow } from '../../../db/schema/index.ts'
import { getChildRow } from '../../../db/store/rows.ts'
import type { Forge } from '../../../shared/forges/forge.ts'
import { clip, withoutNul } from '../../../shared/text/text.ts'
import type { Run } from '../../jobs/sync-job.ts'
import { commentOnce, isMarked, markOf } from '../remote/remote.ts'
import { fence } from '../remote/safe-text.ts'
import { asking } from '../remote/words.ts'

const REPLY_LENGTH = 20_000
const REPLIES = 5

/** Puts a child's question on its issue, and takes what collaborators have said since for the answer. */
export async function relayQuestion(run: Run, forge: Forge, issue: number, child: ChildRow): Promise<void> {
  const { question } = child
  if (!question) return
  const name = `question ${question.id}`
  const comments = await forge.listComments(issue)
  const at = comments.findIndex(({ body }) => body.includes(markOf(name)))
  if (at === -1) return commentOnce(forge, issue, name, asking(question.text, child, run.secrets))

  const replies: string[] = []
  for (const { author, body } of comments.slice(at + 1)) {
    // "Quote reply" copies the mark, but not to the start of a line.
    if (!author || isMarked(body.replace(/^>.*$/gm, '')) || !(await forge.canWrite(author))) continue
    replies.push(
      `${author}, a collaborator, replied on the issue:\n\n${fence(clip(withoutNul(body), REPLY_LENGTH))}`,
    )
  }
  if (replies.length === 0) return
  const answer = { id: randomUUID(), content: replies.slice(0, REPLIES).join('\n\n') }
  await run.change(child, async (change) => {
    const now = await getChildRow(change.tx, child.id)
    if (now.phase === 'needs-answer' && now.question?.id === question.id)
      await apply(change, now, { type: 'answered', answer })
  })
}

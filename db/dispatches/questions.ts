import { randomUUID } from 'node:crypto'
import { eq } from 'drizzle-orm'
import type { AlreadyDone, Question } from '../../shared/contracts/delegation.ts'
import { conflict } from '../../shared/errors.ts'
import { clip } from '../../shared/text.ts'
import type { Change } from '../change.ts'
import { callClaim } from '../forges/claims.ts'
import { whileCurrent } from '../leases/leases.ts'
import { type ChildRow, children, type LeaseRow, leases } from '../schema/index.ts'
import type { Store } from '../store.ts'
import { changeChild } from './change-locked.ts'
import { moveChildren } from './move-children.ts'
import { getChildRow } from './read-children.ts'
import { addSteering, readSteering } from './steer.ts'

const QUESTION_LENGTH = 20_000

/** Notes a call of `ask` on its lease. Several in one step make one question. */
export const noteQuestion = (store: Store, caller: LeaseRow, text: string) =>
  whileCurrent(store, caller, async ({ tx }, { id, question: earlier }) => {
    if (earlier?.includes(text)) return
    await tx
      .update(leases)
      .set({ question: earlier ? clip(`${earlier}\n\n${text}`, QUESTION_LENGTH) : text })
      .where(eq(leases.id, id))
  })

export const noteAlreadyDone = (store: Store, caller: LeaseRow, alreadyDone: AlreadyDone) =>
  whileCurrent(store, caller, ({ tx }, { childId }) =>
    tx.update(children).set({ alreadyDone }).where(eq(children.id, childId)),
  )

export async function putQuestion(change: Change, child: ChildRow, text: string): Promise<Question> {
  const question = { id: randomUUID(), text }
  await change.tx.update(children).set({ question }).where(eq(children.id, child.id))
  if (child.issue) await callClaim(change, child.id)
  return question
}

/** The answer reaches the harness as a message. False when the child has no such question. */
export async function addAnswer(
  change: Change,
  childId: string,
  { id, content }: { id: string; content: string },
  questionId?: string,
): Promise<boolean> {
  const child = await getChildRow(change.tx, childId)
  const { question } = child
  if (!question || child.state !== 'queued' || question.id !== (questionId ?? question.id)) return false
  await addSteering(change, child, { id, content: `You asked: ${question.text}\n\nThe answer: ${content}` })
  await moveChildren(change, [child], { state: 'queued' }, { question: null })
  change.wake({ queue: 'admission' })
  return true
}

/** With the same `id` again, nothing changes. */
export async function answerChild(
  store: Store,
  childId: string,
  { id = randomUUID(), content }: { id?: string; content: string },
): Promise<void> {
  await changeChild(store, childId, async (change) => {
    const isRepeat = (await readSteering(change.tx, [childId]))(childId).some((message) => message.id === id)
    if (isRepeat || (await addAnswer(change, childId, { id, content }))) return
    throw conflict('no_question', 'The child does not wait for an answer.')
  })
}

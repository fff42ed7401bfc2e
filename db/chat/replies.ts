import { and, desc, eq, gt, isNull, lt, sql } from 'drizzle-orm'
import type { Message } from '../../shared/contracts/chat.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { titleOf } from '../../shared/planning/plan.ts'
import { ORPHANED_AFTER_MS } from '../ledger/settle.ts'
import { conversations, messages } from '../schema/index.ts'
import { change } from '../store/change.ts'
import { ago, only } from '../store/sql.ts'
import type { Db, Store } from '../store/store.ts'
import { getConversation } from './conversations.ts'
import { addMessage, getMessage, readTranscript } from './messages.ts'

export type Reply = Pick<Message, 'id' | 'conversationId'>

const isStreaming = sql`${messages.state} = 'streaming'`

/**
 * Adds the user's message and an empty reply to it. A conversation streams one reply at a time. A message whose id
 * is stored already is not added again, and gets no transcript.
 */
export function startReply(store: Store, conversationId: string, said: { id?: string; content: string }) {
  const { content } = said
  return change(store, [conversationId], async (change) => {
    const { tx } = change
    await getConversation(tx, conversationId)
    const earlier = said.id && (await findExchange(tx, conversationId, said.id, content))
    if (earlier) return { ...earlier, transcript: undefined }
    await refuseWhileStreaming(tx, conversationId)
    await tx
      .update(conversations)
      .set({ title: titleOf(content) })
      .where(and(eq(conversations.id, conversationId), isNull(conversations.title)))
    const id = await addMessage(change, conversationId, 'user', content, said.id)
    const replyId = await addMessage(change, conversationId, 'assistant', '')
    return { id, replyId, transcript: await readTranscript(tx, conversationId) }
  })
}

/** Adds an empty reply that takes the place of the last one once it is complete. */
export async function retryReply(store: Store, id: string) {
  const { conversationId } = await getMessage(store.db, id)
  return change(store, [conversationId], async (change) => {
    const { tx } = change
    await refuseWhileStreaming(tx, conversationId)
    const [last] = await tx
      .select({ id: messages.id })
      .from(messages)
      .where(and(eq(messages.conversationId, conversationId), eq(messages.role, 'assistant')))
      .orderBy(desc(messages.serial))
      .limit(1)
    if (last?.id !== id) {
      throw new OxfleetError('not_last_reply', "Only a conversation's last reply can be asked for again.")
    }
    const reply = { id: await addMessage(change, conversationId, 'assistant', ''), conversationId }
    const said = await readTranscript(tx, conversationId)
    return { reply, transcript: said.at(-1)?.role === 'assistant' ? said.slice(0, -1) : said }
  })
}

async function findExchange(db: Db, conversationId: string, id: string, content: string) {
  const [said] = await db.select().from(messages).where(eq(messages.id, id))
  if (!said) return undefined
  if (said.conversationId !== conversationId || said.role !== 'user' || said.content !== content) {
    throw new OxfleetError('idempotency_conflict', 'Another message has this id.')
  }
  const replies = await db
    .select({ id: messages.id })
    .from(messages)
    .where(and(eq(messages.conversationId, conversationId), gt(messages.serial, said.serial)))
    .orderBy(messages.serial)
    .limit(1)
  return { id: said.id, replyId: only(replies).id }
}

async function refuseWhileStreaming(db: Db, conversationId: string): Promise<void> {
  if ((await db.$count(messages, and(eq(messages.conversationId, conversationId), isStreaming))) === 0) return
  const message = 'A reply is still streaming in this conversation. Wait for it, or cancel it.'
  throw new OxfleetError('reply_in_progress', message)
}

/** Appends `text`, which may be empty, and shows that the reply is alive. False once it should stop. */
export function extendReply(store: Store, { id, conversationId }: Reply, text: string): Promise<boolean> {
  return change(store, [conversationId], async (change) => {
    const [row] = await change.tx
      .update(messages)
      .set({ content: sql`${messages.content} || ${text}`, aliveAt: sql`now()` })
      .where(and(eq(messages.id, id), isStreaming))
      .returning({ cancelRequested: messages.cancelRequested })
    if (row && text) {
      change.print({ conversationId }, { type: 'message.delta', data: { messageId: id, text } })
    }
    return row?.cancelRequested === false
  })
}

export function showFailedTries(store: Store, reply: Reply): Promise<void> {
  return change(store, [reply.conversationId], async ({ tx, record }) => {
    const { id, failedTries } = await getMessage(tx, reply.id)
    record(reply, { type: 'message.tried', data: { id, failedTries } })
  })
}

export async function finishReply(
  store: Store,
  reply: Reply,
  end: Pick<Message, 'state' | 'error'>,
): Promise<void> {
  await change(store, [reply.conversationId], async ({ tx, record }) => {
    const rows = await tx
      .update(messages)
      .set(end)
      .where(and(eq(messages.id, reply.id), isStreaming))
      .returning({ id: messages.id })
    if (rows.length > 0) record(reply, { type: 'message.finished', data: await getMessage(tx, reply.id) })
  })
}

/** Whichever API instance streams the reply sees this on its next write. */
export async function askToCancelReply(db: Db, id: string): Promise<void> {
  await db
    .update(messages)
    .set({ cancelRequested: true })
    .where(and(eq(messages.id, id), isStreaming))
}

export const INTERRUPTED: Failure = {
  code: 'interrupted',
  message: 'The server stopped before the reply was complete.',
}

export async function failOrphanedReplies(store: Store): Promise<void> {
  const orphans = await store.db
    .select({ id: messages.id, conversationId: messages.conversationId })
    .from(messages)
    .where(and(isStreaming, lt(messages.aliveAt, ago(ORPHANED_AFTER_MS))))
  for (const reply of orphans) await finishReply(store, reply, { state: 'failed', error: INTERRUPTED })
}

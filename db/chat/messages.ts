import { randomUUID } from 'node:crypto'
import { and, eq, inArray, ne, type SQL, sql } from 'drizzle-orm'
import type { Message, Snapshot } from '../../shared/contracts/chat.ts'
import { notFound } from '../../shared/errors/errors.ts'
import { dropReplacedReplies } from '../../shared/lifecycle/replies.ts'
import { readUsage } from '../ledger/read-usage.ts'
import { ledger, type MessageRow, messages } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { only } from '../store/sql.ts'
import type { Db } from '../store/store.ts'
import { noteActivity } from './conversations.ts'

const TRIES_SHOWN = 10

/** A reply starts out `streaming`; any other message is complete at once. */
export async function addMessage(
  change: Change,
  conversationId: string,
  role: Message['role'],
  content: string,
  id: string = randomUUID(),
): Promise<string> {
  const state = role === 'assistant' ? 'streaming' : 'completed'
  const row = only(
    await change.tx
      .insert(messages)
      .values({ id, conversationId, role, content, state, aliveAt: sql`now()` })
      .returning(),
  )
  await noteActivity(change.tx, conversationId, role === 'user')
  change.record({ conversationId }, { type: 'message.created', data: toMessage(row) })
  return row.id
}

export function toMessage(row: MessageRow): Message {
  const { id, conversationId, role, content, state, error } = row
  const unknown = { lane: null, model: null, usage: null, failedTries: [] }
  return {
    id,
    conversationId,
    role,
    content,
    state,
    error,
    ...unknown,
    createdAt: row.createdAt.toISOString(),
  }
}

/** A reply's lane, model and usage come from the ledger, and stay null when no request was made for it. */
async function readMessages(db: Db, where: SQL): Promise<Message[]> {
  const rows = await db.select().from(messages).where(where).orderBy(messages.serial)
  const replyIds = rows.flatMap(({ id, role }) => (role === 'assistant' ? [id] : []))
  const [usageOf, requests] = await Promise.all([
    readUsage(db, 'messageId', replyIds),
    db
      .select({
        id: ledger.messageId,
        lane: ledger.lane,
        model: ledger.servedModel,
        fault: ledger.fault,
        outcome: ledger.outcome,
      })
      .from(ledger)
      .where(inArray(ledger.messageId, replyIds))
      .orderBy(ledger.serial),
  ])
  return rows.map((row) => {
    const tries = requests.filter(({ id }) => id === row.id)
    const last = tries.at(-1)
    const failedTries = tries
      .flatMap(({ lane, fault, outcome }) =>
        fault ? { lane, fault, mayBeBilled: outcome !== 'refused' } : [],
      )
      .slice(-TRIES_SHOWN)
    const { lane = null, model = null } = last ?? {}
    return { ...toMessage(row), lane, model, failedTries, usage: last ? usageOf(row.id) : null }
  })
}

export const listMessages = (db: Db, conversationId: string): Promise<Message[]> =>
  readMessages(db, eq(messages.conversationId, conversationId))

export async function getMessage(db: Db, id: string): Promise<Message> {
  const [message] = await readMessages(db, eq(messages.id, id))
  if (!message) throw notFound('message', id)
  return message
}

/** What the user and the model have said so far, less the replies that others have replaced. */
export async function readTranscript(db: Db, conversationId: string): Promise<Snapshot['messages']> {
  const said = await db
    .select({ role: messages.role, content: messages.content, state: messages.state })
    .from(messages)
    .where(and(eq(messages.conversationId, conversationId), ne(messages.role, 'fleet')))
    .orderBy(messages.serial)
  return dropReplacedReplies(said).map(({ role, content }) => ({ role, content }))
}

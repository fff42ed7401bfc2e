import { randomUUID } from 'node:crypto'
import { sql } from 'drizzle-orm'
import type { Message } from '../../shared/contracts/chat.ts'
import type { Change } from '../change.ts'
import { messages } from '../schema/index.ts'
import { only } from '../store.ts'
import { toMessage } from './read-messages.ts'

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
  change.record({ conversationId }, { type: 'message.created', data: toMessage(row) })
  return row.id
}

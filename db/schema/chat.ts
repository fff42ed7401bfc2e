import { sql } from 'drizzle-orm'
import { boolean, index, json, pgTable, text, uuid } from 'drizzle-orm/pg-core'
import type { Message } from '../../shared/contracts/chat.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { createdAt, moment, serial, wide } from './columns.ts'

export const conversations = pgTable('conversations', {
  id: uuid().primaryKey(),
  serial: serial().unique(),
  title: text(),
  isArchived: boolean().notNull().default(false),
  /** Drawn anew from the sequence of `serial` with each message. */
  activity: wide(),
  createdAt: createdAt(),
})

export const messages = pgTable(
  'messages',
  {
    id: uuid().primaryKey(),
    serial: serial(),
    conversationId: uuid()
      .notNull()
      .references(() => conversations.id),
    role: text().$type<Message['role']>().notNull(),
    content: text().notNull(),
    state: text().$type<Message['state']>().notNull(),
    error: json().$type<Failure>(),
    cancelRequested: boolean().notNull().default(false),
    /** Renewed while a reply streams, so one whose API instance died can be told from one that is slow. */
    aliveAt: moment(),
    createdAt: createdAt(),
  },
  (t) => [
    index('messages_by_conversation').on(t.conversationId, t.serial),
    index('messages_streaming').on(t.aliveAt).where(sql`${t.state} = 'streaming'`),
  ],
)
export type MessageRow = typeof messages.$inferSelect

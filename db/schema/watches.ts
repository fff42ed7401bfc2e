import { sql } from 'drizzle-orm'
import { boolean, index, integer, json, pgTable, text, uuid } from 'drizzle-orm/pg-core'
import type { DispatchRequest } from '../../shared/contracts/dispatch-request.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import type { Verb } from '../../shared/forges/commands.ts'
import { createdAt, moment, serial, wide } from './columns.ts'

/** A standing order to work a repository's issues as they are labelled. */
export const watches = pgTable('watches', {
  id: uuid().primaryKey(),
  serial: serial().unique(),
  /** The same however its repository and its labels are spelled. */
  key: text().notNull().unique(),
  forgeRepository: text().notNull(),
  request: json().$type<DispatchRequest>().notNull(),
  /** For each UTC day, in nano-dollars. */
  ceiling: wide().notNull(),
  hours: text(),
  isConfigured: boolean().notNull(),
  by: text().notNull(),
  /** Why it cannot look at the issues, or cannot dispatch them. */
  error: json().$type<Failure>(),
  /** What went wrong before this is not held against it. */
  startedAt: createdAt(),
  stoppedAt: moment(),
  stoppedBy: text(),
})
export type WatchRow = typeof watches.$inferSelect

/** One for each repository that has had a claim or a pull request. It reads the comments, and sees which pull requests have changed. */
export const lookouts = pgTable('lookouts', {
  id: uuid().primaryKey(),
  forgeRepository: text().notNull().unique(),
  repository: text().notNull(),
  /** The time of the latest comment that it has read, by the forge's clock. */
  readUntil: createdAt(),
  createdAt: createdAt(),
})
export type LookoutRow = typeof lookouts.$inferSelect

/** A comment or a review that may speak to Oxfleet. Its row makes it act once. */
export const commands = pgTable(
  'commands',
  {
    id: uuid().primaryKey(),
    serial: serial(),
    /** Its repository, and its name there. */
    key: text().notNull().unique(),
    lookoutId: uuid()
      .notNull()
      .references(() => lookouts.id),
    /** That of its issue or pull request. */
    number: integer().notNull(),
    /** Null for a review. */
    commentId: text(),
    author: text().notNull(),
    verb: text().$type<Verb>().notNull(),
    text: text().notNull(),
    /** `begun`: the child has it. `replying`: only the reply is left to post. */
    state: text().$type<'waiting' | 'begun' | 'replying' | 'done'>().notNull(),
    childId: uuid(),
    /** The child was at work already, and may end without having seen it. */
    isSteered: boolean().notNull().default(false),
    reply: text(),
  },
  (t) => [index('commands_open').on(t.lookoutId, t.number).where(sql`${t.state} <> 'done'`)],
)
export type CommandRow = typeof commands.$inferSelect

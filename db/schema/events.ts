import { sql } from 'drizzle-orm'
import { index, json, pgSequence, pgTable, primaryKey, text, uuid } from 'drizzle-orm/pg-core'
import { moment, wide } from './columns.ts'

export const eventIds = pgSequence('event_ids')

const eventTable = (name: string) =>
  pgTable(
    name,
    {
      id: wide().primaryKey().default(sql`nextval('event_ids')`),
      at: moment().notNull(),
      conversationId: uuid().notNull(),
      dispatchId: uuid(),
      childId: uuid(),
      type: text().notNull(),
      data: json().notNull(),
    },
    (t) => [
      index(`${name}_by_conversation`).on(t.conversationId, t.id),
      index(`${name}_by_dispatch`).on(t.dispatchId, t.id),
    ],
  )

/** Lifecycle events. Replaying them gives the receipts. */
export const journal = eventTable('journal')
/** What harnesses and models said. No receipt depends on it, so it can be pruned. */
export const output = eventTable('output')

/** What retention has taken from a dispatch. */
export const prunings = pgTable(
  'prunings',
  { dispatchId: uuid().notNull(), part: text().$type<'output' | 'journal' | 'checkpoints'>().notNull() },
  (t) => [primaryKey({ columns: [t.dispatchId, t.part] })],
)
export type PrunedPart = typeof prunings.$inferSelect.part

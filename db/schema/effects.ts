import { sql } from 'drizzle-orm'
import { index, integer, json, pgTable, text, uuid } from 'drizzle-orm/pg-core'
import type { Failure, Publication } from '../../shared/contracts/receipts.ts'
import { createdAt, moment } from './columns.ts'
import { childId } from './dispatches.ts'

export const publications = pgTable(
  'publications',
  {
    childId: childId().primaryKey(),
    dispatchId: uuid().notNull(),
    state: text().$type<Publication['state']>().notNull(),
    pullRequest: json().$type<Publication['pullRequest']>(),
    error: json().$type<Failure>(),
    failures: integer().notNull().default(0),
    wakeAt: moment(),
  },
  (t) => [
    index('publications_by_state').on(t.dispatchId, t.state),
    index('publications_due').on(t.wakeAt).where(sql`${t.wakeAt} is not null`),
  ],
)
export type PublicationRow = typeof publications.$inferSelect

/** The outbox: an outside effect is named here before it is made. */
export const intents = pgTable('intents', {
  name: text().primaryKey(),
  detail: json().notNull(),
  /** Counts its owners. Only the latest may renew or settle it. */
  fence: integer().notNull(),
  deadline: moment().notNull(),
  settledAt: moment(),
  createdAt: createdAt(),
})

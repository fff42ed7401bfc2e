import { index, integer, json, pgTable, primaryKey, text, uuid } from 'drizzle-orm/pg-core'
import type { Failure, Publication } from '../../shared/contracts/receipts.ts'
import type { News } from '../../shared/contracts/report.ts'
import type { SyncQueue } from '../redis/queues.ts'
import { childId } from './children.ts'
import { createdAt, moment, wide } from './columns.ts'

export const publications = pgTable(
  'publications',
  {
    childId: childId().primaryKey(),
    dispatchId: uuid().notNull(),
    state: text().$type<Publication['state']>().notNull(),
    pullRequest: json().$type<Publication['pullRequest']>(),
    error: json().$type<Failure>(),
  },
  (t) => [index('publications_by_state').on(t.dispatchId, t.state)],
)
export type PublicationRow = typeof publications.$inferSelect

/** What a worker has to see to in the outside world, and when. Each row has a job on its queue while it is due. */
export const syncJobs = pgTable(
  'sync_jobs',
  {
    queue: text().$type<SyncQueue>().notNull(),
    /** That of the child, dispatch, claim, pull request or other thing that it is about. */
    id: uuid().notNull(),
    wakeAt: createdAt(),
    /** Counts the times that it was asked for, so that a run can tell whether there is news since it began. */
    calls: integer().notNull().default(0),
    /** Those in a row. */
    failures: integer().notNull().default(0),
  },
  (t) => [primaryKey({ columns: [t.queue, t.id] }), index('sync_jobs_due').on(t.wakeAt)],
)
export type SyncJobRow = typeof syncJobs.$inferSelect

/** The outbox: an outside effect is named here before it is made. */
export const intents = pgTable('intents', {
  name: text().primaryKey(),
  /** Rises with each owner. Only the latest may renew or release it. */
  fence: wide().notNull(),
  deadline: moment().notNull(),
  createdAt: createdAt(),
})

/** What the webhook is told, once for each `name`. */
export const announcements = pgTable('announcements', {
  id: uuid().primaryKey(),
  name: text().notNull().unique(),
  news: json().$type<News>().notNull(),
  createdAt: createdAt(),
})

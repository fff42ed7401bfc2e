import { boolean, index, integer, json, pgTable, text, uuid } from 'drizzle-orm/pg-core'
import type { LandingMethod, LandingState } from '../../shared/contracts/landing.ts'
import { conversations } from './chat.ts'
import { childId } from './children.ts'
import { createdAt, moment, serial } from './columns.ts'

export interface Commands {
  setup: string[]
  validate: string[]
}

/** The results that are in line, each merged on top of those before it, and the validations of that. */
export interface Train {
  /** The target's commit, and ours with the same files. They differ after a forge has made the merges. */
  tip: string
  base: string
  cars: { id: string; head: string; commit: string }[]
  trials: (Commands & { childId: string; commit: string })[]
  /** Those of the results that have landed from this line. The rest of it must pass them too. */
  carried: Commands
}

/** One for each target branch. Its id is that of the conversation which holds its validations. */
export const landingQueues = pgTable('landing_queues', {
  id: uuid()
    .primaryKey()
    .references(() => conversations.id),
  /** The same however the repository and the branch are spelled. */
  key: text().notNull().unique(),
  repository: text().notNull(),
  branch: text().notNull(),
  train: json().$type<Train>(),
  /** It goes on when the target has left this commit, or when somebody asks again. */
  pause: json().$type<{ commit: string; reason: string }>(),
})
export type QueueRow = typeof landingQueues.$inferSelect

/** What a landing needs of the latest child that has worked on it. */
export interface LandingWork extends Commands {
  childId: string
  head: string
  /** Commits of its history that the target will have in another form. */
  replaced: string[]
  /** Those of `validate` that are its dispatch's, and not its task's alone. */
  shared: string[]
  message: string
  /** Why it needs a person to name it. */
  concern: string | null
}

/** A result on its way to its target. Its repairs and retries share it, by their `landingId`. */
export const landings = pgTable(
  'landings',
  {
    id: childId().primaryKey(),
    serial: serial(),
    queueId: uuid()
      .notNull()
      .references(() => landingQueues.id),
    state: text().$type<LandingState>().notNull(),
    commit: text(),
    reason: text(),
    method: text().$type<LandingMethod>().notNull(),
    /** Null for work that was discarded with no result. */
    work: json().$type<LandingWork>(),
    /** The landings that it builds on. */
    after: uuid().array().notNull(),
    isNamed: boolean().notNull().default(false),
    needsApproval: boolean().notNull().default(false),
    repairs: integer().notNull().default(0),
    /** The child that is repairing it. */
    repairId: uuid(),
    conflicts: json().$type<string[]>().notNull().default([]),
    flaky: text(),
    /** What was last learnt of its pull request: the head that may be merged, or else when to ask again. */
    readyHead: text(),
    lookAt: moment(),
    /** Names the state of things that kept it out of line, so that nothing is tried again while that lasts. */
    waitsOn: text(),
    /** Raised by whoever changes it from outside its queue, which then starts afresh with it. */
    version: integer().notNull().default(0),
    createdAt: createdAt(),
  },
  (t) => [index('landings_in_queue').on(t.queueId, t.state)],
)
export type LandingRow = typeof landings.$inferSelect

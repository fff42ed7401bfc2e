import { sql } from 'drizzle-orm'
import {
  type AnyPgColumn,
  boolean,
  index,
  integer,
  json,
  pgTable,
  text,
  uniqueIndex,
  uuid,
} from 'drizzle-orm/pg-core'
import type { Act } from '../../shared/contracts/acts.ts'
import type { Acceptance, CancelMode } from '../../shared/contracts/dispatch-request.ts'
import type { LandingMethod } from '../../shared/contracts/landing.ts'
import type { State } from '../../shared/contracts/phases.ts'
import type { Policy } from '../../shared/contracts/policy.ts'
import type { Failure, OriginKind, SandboxMode } from '../../shared/contracts/receipts.ts'
import type { Streak } from '../../shared/lifecycle/streak.ts'
import type { DispatchDefaults } from '../../shared/planning/plan.ts'
import { conversations, messages } from './chat.ts'
import { bytes, createdAt, moment, serial, wide } from './columns.ts'

/** Snapshots, bundles and conversations, by the digest of their content. */
export const blobs = pgTable(
  'blobs',
  {
    digest: text().primaryKey(),
    content: bytes().notNull(),
    /** The blob that this one continues. */
    base: text().references((): AnyPgColumn => blobs.digest),
    storedAt: createdAt(),
  },
  (t) => [index('blobs_by_base').on(t.base).where(sql`${t.base} is not null`)],
)

export const goals = pgTable('goals', {
  id: uuid().primaryKey(),
  serial: serial().unique(),
  repository: text().notNull(),
  objective: text().notNull(),
  name: text().notNull().default(''),
  isArchived: boolean().notNull().default(false),
  /** Only what differs from the open policy need be here. */
  policy: json().$type<Partial<Policy>>().notNull(),
  version: integer().notNull().default(1),
  createdAt: createdAt(),
})

/** One per root dispatch, named by its id; per watch and day; per task with a ceiling; and per UTC day, named by the date. In nano-dollars. */
export const budgetAccounts = pgTable('budget_accounts', {
  id: text().primaryKey(),
  ceiling: wide().notNull(),
  held: wide().notNull().default(0),
  /** Held for machines' time. Unlike `held` it does not come free in a moment, so no request waits for it. */
  reserved: wide().notNull().default(0),
  spent: wide().notNull().default(0),
})
export type AccountRow = typeof budgetAccounts.$inferSelect

export const dispatches = pgTable(
  'dispatches',
  {
    id: uuid().primaryKey(),
    serial: serial().unique(),
    conversationId: uuid()
      .notNull()
      .references(() => conversations.id),
    messageId: uuid()
      .notNull()
      .references(() => messages.id),
    idempotencyKey: text().notNull().unique('dispatches_idempotency_key'),
    requestDigest: text().notNull(),
    snapshotDigest: text()
      .notNull()
      .references(() => blobs.digest),
    accountId: text()
      .notNull()
      .references(() => budgetAccounts.id),
    /** The dispatch with which its line of resumes, retries and follow-ups began. */
    rootId: uuid().notNull(),
    watchId: uuid(),
    goalId: uuid().references(() => goals.id),
    /** Why it was made from another dispatch, and from which. Both are null for one that a user asked for. */
    origin: text().$type<OriginKind>(),
    originId: uuid().references((): AnyPgColumn => dispatches.id),
    /** The child to whose pull request it goes back. */
    followsUp: uuid(),
    streak: json().$type<Streak>(),
    pausedBy: json().$type<Failure>(),
    repository: text().notNull(),
    /** Set when the repository was on a configured forge. Its children then end as pull requests. */
    forgeRepository: text(),
    baseRef: text().notNull(),
    baseCommit: text().notNull(),
    sandbox: text().$type<SandboxMode>().notNull(),
    env: json().$type<Record<string, string>>().notNull(),
    defaults: json().$type<DispatchDefaults>().notNull().default({ setup: [], validate: [] }),
    acceptance: text().$type<Acceptance>().notNull().default('automatic'),
    /** A peer's name. No dispatch that continues this one inherits it. */
    coordinator: text(),
    concurrency: integer().notNull(),
    hasOwnCeiling: boolean().notNull(),
    /** Set when its results are to land as they come. */
    lands: json().$type<{ method?: LandingMethod | undefined; by?: string | undefined }>(),
    state: text().$type<State>().notNull(),
    sealed: boolean().notNull(),
    cancelMode: text().$type<CancelMode>(),
    /** Set by the parent job. Until then the dispatch must have a flow in Redis. */
    summarizedAt: moment(),
    createdAt: createdAt(),
    finishedAt: moment(),
  },
  (t) => [
    index('dispatches_open').on(t.serial).where(sql`${t.summarizedAt} is null`),
    index('dispatches_by_conversation').on(t.conversationId),
    index('dispatches_by_origin').on(t.originId),
    uniqueIndex('dispatches_once').on(t.origin, t.originId).where(sql`${t.origin} in ('resume', 'proof')`),
    index('dispatches_by_account').on(t.accountId),
    index('dispatches_by_root').on(t.rootId),
    index('dispatches_by_watch').on(t.watchId, t.serial).where(sql`${t.watchId} is not null`),
    index('dispatches_by_snapshot').on(t.snapshotDigest),
  ],
)
export type DispatchRow = typeof dispatches.$inferSelect

export const acts = pgTable(
  'acts',
  {
    serial: serial().primaryKey(),
    dispatchId: uuid().notNull(),
    /** Null for what was done to the dispatch as a whole. */
    childId: uuid(),
    did: text().$type<Act['did']>().notNull(),
    by: text().notNull(),
    at: createdAt(),
  },
  (t) => [
    index('acts_by_subject').on(sql`coalesce(${t.childId}, ${t.dispatchId})`),
    index('acts_by_time').on(t.at),
  ],
)

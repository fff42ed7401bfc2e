import { sql } from 'drizzle-orm'
import { boolean, index, integer, json, pgTable, primaryKey, text, uuid } from 'drizzle-orm/pg-core'
import type { TaskDefaults } from '../../shared/contracts/dispatch-request.ts'
import type { ClaimState } from '../../shared/contracts/events.ts'
import type { Proposal } from '../../shared/contracts/goals.ts'
import type { BacklogStatus, Failure, IssueLink, PullRequestLink } from '../../shared/contracts/receipts.ts'
import { childId, children } from './children.ts'
import { createdAt, moment, serial } from './columns.ts'
import { dispatches, goals } from './dispatches.ts'

const dispatchId = () =>
  uuid()
    .notNull()
    .references(() => dispatches.id)

export const backlogs = pgTable('backlogs', {
  dispatchId: dispatchId().primaryKey(),
  labels: json().$type<string[]>().notNull(),
  limit: integer().notNull(),
  prove: boolean().notNull().default(false),
  defaults: json().$type<TaskDefaults>().notNull(),
  status: json().$type<BacklogStatus>().notNull(),
  /** The random part of the gateway key with which it drafts proposals. It opens nothing once the backlog is sealed. */
  secret: text().notNull(),
})
export type BacklogRow = typeof backlogs.$inferSelect

/** What the issue is told when its claim is given back. */
export interface Ending {
  /** Null for a claim that nobody has been told of. */
  words: string | null
  /** Keeps the issue from being taken again. */
  label?: string | undefined
  /** The labels that it loses, so that somebody has to give them again. */
  lapsed?: string[]
}

/** This installation's side of its claims. The refs on the forge decide. */
export const claims = pgTable(
  'claims',
  {
    id: uuid().primaryKey(),
    serial: serial(),
    dispatchId: dispatchId(),
    issue: integer().notNull(),
    commit: text().notNull(),
    content: text().notNull(),
    state: text().$type<ClaimState>().notNull(),
    /** A backlog's child is made once its claim is held. A resumed child is there first. */
    childId: uuid().references(() => children.id),
    /** The issues of the same dispatch on whose branches the work is stacked. */
    after: json().$type<number[]>().notNull(),
    needsBase: boolean().notNull(),
    /** Of the issue's words, once they are known to be those that were labelled. */
    vouched: text(),
    ending: json().$type<Ending>(),
    /** Set once the forge has failed for so long that the dispatch no longer waits for this claim. */
    stuck: json().$type<Failure>(),
  },
  (t) => [
    index('claims_by_dispatch').on(t.dispatchId, t.state),
    index('claims_by_child').on(t.childId),
    index('claims_by_issue').on(t.issue),
    index('claims_by_commit').on(t.commit),
  ],
)
export type ClaimRow = typeof claims.$inferSelect

/** An operator's order to take away a claim, whoever holds it. */
export const breaks = pgTable('breaks', {
  id: uuid().primaryKey(),
  repository: text().notNull(),
  issue: integer().notNull(),
  commit: text().notNull(),
  isDone: boolean().notNull().default(false),
  error: json().$type<Failure>(),
})

/** Made before its branch is pushed. Resumed children and follow-ups add to it, and never make another. */
export const pullRequests = pgTable(
  'pull_requests',
  {
    id: uuid().primaryKey(),
    /** The first child whose work went to it. */
    childId: childId(),
    forgeRepository: text().notNull(),
    branch: text().notNull(),
    /** The pull requests below it whose merges its branch has not taken in. */
    basePulls: uuid().array().notNull(),
    /** For each of those, its last commit that the branch has taken in. */
    holds: json().$type<Record<string, string>>().notNull(),
    state: text().$type<PullRequestLink['state'] | 'planned'>().notNull(),
    link: json().$type<PullRequestLink>(),
    /** As last seen. Once it is merged, the commit that was. */
    head: text(),
    mergeCommit: text(),
    /** The forge's, when it was last read. Null when it has to be read again. */
    version: text(),
    /** Its head and its base's, when they were last found to merge. */
    cleanWith: text(),
    changedAt: createdAt(),
    createdAt: createdAt(),
  },
  (t) => [index('pull_requests_open').on(t.forgeRepository).where(sql`${t.state} = 'open'`)],
)
export type PullRequestRow = typeof pullRequests.$inferSelect

/** One row for each cause that a follow-up took up. */
export const followUps = pgTable(
  'follow_ups',
  {
    pullRequestId: uuid()
      .notNull()
      .references(() => pullRequests.id),
    commit: text().notNull(),
    cause: text().notNull(),
    dispatchId: dispatchId(),
  },
  (t) => [primaryKey({ columns: [t.pullRequestId, t.commit, t.cause] })],
)

export const proposals = pgTable(
  'proposals',
  {
    id: uuid().primaryKey(),
    serial: serial().unique(),
    goalId: uuid()
      .notNull()
      .references(() => goals.id),
    dispatchId: dispatchId(),
    state: text().$type<Proposal['state']>().notNull(),
    title: text().notNull(),
    body: text().notNull(),
    labels: json().$type<string[]>().notNull(),
    issue: json().$type<IssueLink>(),
    error: json().$type<Failure>(),
    createdAt: createdAt(),
  },
  (t) => [index('proposals_by_goal').on(t.goalId)],
)
export type ProposalRow = typeof proposals.$inferSelect

/** The writes that still count against a forge's limits. */
export const forgeWrites = pgTable(
  'forge_writes',
  { serial: serial().primaryKey(), forge: text().notNull(), at: moment().notNull() },
  (t) => [index('forge_writes_by_time').on(t.forge, t.at)],
)

export const forgePauses = pgTable('forge_pauses', { forge: text().primaryKey(), until: moment().notNull() })

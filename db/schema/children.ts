import { sql } from 'drizzle-orm'
import {
  type AnyPgColumn,
  boolean,
  index,
  integer,
  json,
  pgTable,
  primaryKey,
  text,
  unique,
  uuid,
} from 'drizzle-orm/pg-core'
import type { AlreadyDone, Question, ReviewFinding } from '../../shared/contracts/delegation.ts'
import type { Task } from '../../shared/contracts/dispatch-request.ts'
import type { Evidence } from '../../shared/contracts/evidence.ts'
import type { Phase, State } from '../../shared/contracts/phases.ts'
import type {
  Blocker,
  ChildReceipt,
  ChildResult,
  Decision,
  Failure,
} from '../../shared/contracts/receipts.ts'
import type { WireName } from '../../shared/contracts/wires.ts'
import type { ProfileRequest } from '../../shared/planning/select-profile.ts'
import type { DependencyKind, Mode } from '../../shared/planning/terms.ts'
import { PLAIN_TERMS, type Terms } from '../../shared/planning/terms.ts'
import { createdAt, moment, serial, wide } from './columns.ts'
import { dispatches } from './dispatches.ts'

export const children = pgTable(
  'children',
  {
    id: uuid().primaryKey(),
    dispatchId: uuid()
      .notNull()
      .references(() => dispatches.id),
    conversationId: uuid().notNull(),
    /** The child that split or delegated this one. */
    parentId: uuid().references((): AnyPgColumn => children.id),
    /** The child of an earlier dispatch that it goes on from. */
    continues: uuid().unique(),
    /** Its task's own ceiling, which its sub-tasks and continuations share. */
    capAccountId: text(),
    position: integer().notNull(),
    taskId: text().notNull(),
    title: text().notNull(),
    profile: text().notNull(),
    /** Stands in for its profile's, after a retry on `retryModel`. */
    model: text(),
    /** The format that its harness was last given, or was turned away in. It keeps to that, for the cache. */
    wire: text().$type<WireName>(),
    refusedHosts: text().array().notNull().default([]),
    /** What admission needs to choose the child's profile. Null once it has. */
    profileRequest: json().$type<ProfileRequest>(),
    isDeferred: boolean().notNull().default(false),
    /** The host of an attempt that failed, when its profile retries on another. */
    avoidHostId: uuid(),
    priority: integer().notNull(),
    wave: integer().notNull().default(1),
    chain: integer().notNull().default(1),
    /** How many delegations lie between it and the dispatch's own tasks. */
    level: integer().notNull().default(0),
    /** For a delegated task, what the longest chain of siblings before it used of their parent's deadline. */
    precededMs: wide().notNull().default(0),
    lanes: json().$type<string[]>().notNull(),
    terms: json().$type<Terms>().notNull().default(PLAIN_TERMS),
    approvedAt: moment(),
    forPeers: boolean().notNull().default(false),
    /** The peers that have returned work for it, the last one last. */
    authors: json().$type<string[]>().notNull().default([]),
    mode: text().$type<Mode>().notNull().default('work'),
    /** What its harness has asked and nobody has answered. The id is never published. */
    question: json().$type<Question>(),
    alreadyDone: json().$type<AlreadyDone>(),
    /** It is the independent review of its parent's work. `findings` is its answer, and empty for an approval. */
    isReview: boolean().notNull().default(false),
    findings: json().$type<ReviewFinding[]>(),
    /** The task file that it has handed in, if its action is `plan`. */
    plan: text(),
    /** Its harness has been asked why it changed the checks. */
    askedAboutChecks: boolean().notNull().default(false),
    reviewRounds: integer().notNull().default(0),
    /** How many of its attempts passed and were sent back all the same. They use up no retry. */
    sentBack: integer().notNull().default(0),
    /** What its result will be once it is accepted. */
    pendingResult: json().$type<ChildResult>(),
    issue: json().$type<ChildReceipt['issue']>(),
    /** Stands in for its dispatch's. An issue starts from the base as it is when the issue is taken. */
    baseCommit: text(),
    pullRequestId: uuid(),
    landingId: uuid(),
    phase: text().$type<Phase>().notNull(),
    /** Follows from `phase`, and is stored for the indexes. */
    state: text().$type<State>().notNull(),
    blockedBy: json().$type<Blocker>(),
    /** The same for children that ask the same of hosts, lanes and budgets, so that what one of them lacks, all do. */
    line: text()
      .notNull()
      .generatedAlwaysAs(
        sql`md5(profile || ' ' || coalesce(model, '') || ' ' || coalesce(wire, '') || ' ' || mode || lanes::text || coalesce(substring(terms::text from '"capabilities":[^]]*'), '') || case when level > 0 then parent_id::text else '' end || coalesce(avoid_host_id::text, '') || translate(coalesce(profile_request::text, ''), '0123456789', '') || for_peers::text || (attempt = 0)::text || (pull_request_id is null)::text)`,
      ),
    attempt: integer().notNull().default(0),
    /** The attempt that has no verdict yet. It outlasts a lease that is lost or stopped. */
    attemptId: uuid(),
    /** The lease whose end has not been judged yet. */
    leaseId: uuid(),
    hostLosses: integer().notNull().default(0),
    /** Why the attempt before was not accepted. */
    feedback: json().$type<Failure>(),
    cancelRequested: boolean().notNull().default(false),
    /** Why it is cancelled, when no operator asked for that. */
    cancelCause: json().$type<Failure>(),
    result: json().$type<ChildResult>(),
    error: json().$type<Failure>(),
    /** When a job must look at this child, in case the wake-up sent through Redis is lost. */
    wakeAt: moment(),
    /** A person has taken it off the report. */
    isDismissed: boolean().notNull().default(false),
    /** Since when nothing can need its stored work, and whether that has been removed. */
    settledAt: moment(),
    isPruned: boolean().notNull().default(false),
    createdAt: createdAt(),
    startedAt: moment(),
    finishedAt: moment(),
  },
  (t) => [
    unique('children_position').on(t.dispatchId, t.position),
    index('children_by_state').on(t.dispatchId, t.state),
    index('children_in_line')
      .on(
        t.dispatchId,
        t.line,
        t.isDeferred,
        t.priority.desc().nullsFirst(),
        t.chain.desc().nullsFirst(),
        sql`(${t.attempt} = 0)`,
        t.position,
      )
      .where(sql`${t.state} in ('queued', 'quota-blocked')`),
    index('children_by_pull_request').on(t.pullRequestId).where(sql`${t.pullRequestId} is not null`),
    index('children_by_landing').on(t.landingId).where(sql`${t.landingId} is not null`),
    index('children_by_parent').on(t.parentId).where(sql`${t.parentId} is not null`),
    index('children_failed').on(t.finishedAt).where(sql`${t.state} = 'failed'`),
    index('children_ended').on(t.dispatchId, t.finishedAt).where(sql`${t.state} in ('completed', 'failed')`),
    index('children_due').on(t.wakeAt).where(sql`${t.wakeAt} is not null`),
  ],
)
export type ChildRow = typeof children.$inferSelect

export const childId = () =>
  uuid()
    .notNull()
    .references(() => children.id)

/** It leaves out the commands that are its dispatch's defaults. */
export type StoredTask = Omit<Task, 'setup' | 'validate'> & Partial<Pick<Task, 'setup' | 'validate'>>

/** Kept apart from `children`, whose rows are read all the time, because a prompt can be megabytes. */
export const tasks = pgTable('tasks', {
  childId: childId().primaryKey(),
  task: json().$type<StoredTask>().notNull(),
})

/** A resumed child may depend on one that completed in the earlier dispatch. */
export const dependencies = pgTable(
  'dependencies',
  {
    childId: childId(),
    dependsOnId: childId(),
    kind: text().$type<DependencyKind>().notNull().default('start'),
  },
  (t) => [primaryKey({ columns: [t.childId, t.dependsOnId] })],
)

export const decisions = pgTable(
  'decisions',
  {
    serial: serial().primaryKey(),
    childId: childId(),
    rule: text().$type<Decision['rule']>().notNull(),
    reason: text().notNull(),
  },
  (t) => [index('decisions_by_child').on(t.childId)],
)

export const attempts = pgTable(
  'attempts',
  {
    id: uuid().primaryKey(),
    childId: childId(),
    number: integer().notNull(),
    /** Null until the verdict. */
    accepted: boolean(),
    error: json().$type<Failure>(),
    evidence: json().$type<Evidence>(),
    /** The commits between which its evidence's diff lies. */
    span: json().$type<[string, string]>(),
    profile: text().notNull(),
    /** From being ready to having a lease, over all of its leases. */
    waitedMs: wide().notNull().default(0),
    /** Under leases that have ended. */
    ranMs: wide().notNull().default(0),
    /** What of that counted against its deadline. Set with the verdict. */
    workedMs: wide().notNull().default(0),
    createdAt: createdAt(),
  },
  (t) => [unique('attempts_number').on(t.childId, t.number), index('attempts_by_time').on(t.createdAt)],
)

/** The user's messages to a child's harness. A child that resumes another has its messages too, by the same ids. */
export const steering = pgTable(
  'steering',
  { id: uuid().notNull(), serial: serial(), childId: childId(), content: text().notNull() },
  (t) => [primaryKey({ columns: [t.childId, t.id] })],
)

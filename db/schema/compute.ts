import { sql } from 'drizzle-orm'
import {
  boolean,
  check,
  index,
  integer,
  json,
  pgTable,
  text,
  unique,
  uniqueIndex,
  uuid,
} from 'drizzle-orm/pg-core'
import type { Faults } from '../../shared/admission/host-health.ts'
import type { ComputerState } from '../../shared/contracts/computer.ts'
import type { Task } from '../../shared/contracts/dispatch-request.ts'
import type { HostView, LeaseView, TokenView } from '../../shared/contracts/fleet.ts'
import type { CheckpointManifest, Outcome, StopReason } from '../../shared/contracts/host-protocol.ts'
import type { Packet } from '../../shared/contracts/packet.ts'
import type { KeptOutages } from '../../shared/lanes/restart.ts'
import { attempts, childId } from './children.ts'
import { createdAt, moment, serial, wide } from './columns.ts'
import { blobs } from './dispatches.ts'

/** One row. Its id keeps installations that share a Redis apart. */
export const installation = pgTable(
  'installation',
  {
    one: integer().primaryKey().default(1),
    id: uuid().notNull().defaultRandom(),
    /** Some API instance could take heartbeats throughout this span. Only silence within it counts against a host. */
    listeningSince: createdAt(),
    listeningAt: createdAt(),
    /** What was stored before this was stored under a promise to keep everything. */
    prunesSince: createdAt(),
    outages: json().$type<KeptOutages>().notNull().default({}),
  },
  (t) => [check('installation_is_single', sql`${t.one} = 1`)],
)

/** One row per run of `oxfleet host`. */
export const hosts = pgTable('hosts', {
  id: uuid().primaryKey(),
  serial: serial().unique(),
  name: text().notNull(),
  pool: text().notNull(),
  state: text().$type<HostView['state']>().notNull(),
  slots: integer().notNull(),
  capabilities: json().$type<string[]>().notNull().default([]),
  sandboxProblem: text(),
  /** The token or the machine by which it joined. Null for the operator token. */
  credentialId: uuid(),
  /** The leases that have failed on it one after another, through no fault of their tasks. */
  faults: json().$type<Faults>(),
  restsUntil: moment(),
  vitals: json().$type<HostView['vitals']>(),
  shortage: json().$type<HostView['shortage']>(),
  seenAt: createdAt(),
})
export type HostRow = typeof hosts.$inferSelect

/** What an operator has minted for machines to join with, and for peers. A peer is its name, and outlasts its tokens. */
export const tokens = pgTable(
  'tokens',
  {
    id: uuid().primaryKey(),
    serial: serial().unique(),
    kind: text().$type<TokenView['kind']>().notNull(),
    name: text().notNull(),
    pool: text(),
    capabilities: json().$type<string[]>().notNull().default([]),
    repositories: json().$type<string[]>(),
    isReadOnly: boolean().notNull().default(false),
    digest: text().notNull().unique(),
    createdAt: createdAt(),
    seenAt: moment(),
    revokedAt: moment(),
  },
  (t) => [
    uniqueIndex('tokens_one_per_peer').on(t.name).where(sql`${t.kind} = 'peer' and ${t.revokedAt} is null`),
    uniqueIndex('tokens_one_per_user').on(t.name).where(sql`${t.kind} = 'user' and ${t.revokedAt} is null`),
  ],
)
export type TokenRow = typeof tokens.$inferSelect

/** Made when its child is first admitted. It counts against its conversation until it is destroyed. */
export const computers = pgTable(
  'computers',
  {
    childId: childId().primaryKey(),
    conversationId: uuid().notNull(),
    state: text().$type<ComputerState>().notNull(),
    /** That of its latest lease. */
    generation: integer().notNull(),
  },
  (t) => [index('computers_live').on(t.conversationId).where(sql`${t.state} <> 'destroyed'`)],
)

/** A computer's head. Each checkpoint replaces the one before, whose blobs it may continue. */
export const checkpoints = pgTable(
  'checkpoints',
  {
    childId: childId().primaryKey(),
    digest: text().notNull(),
    manifest: json().$type<CheckpointManifest>().notNull(),
    bundle: text()
      .notNull()
      .references(() => blobs.digest),
    conversation: text().references(() => blobs.digest),
    createdAt: createdAt(),
  },
  (t) => [
    index('checkpoints_by_bundle').on(t.bundle),
    index('checkpoints_by_conversation').on(t.conversation),
  ],
)
export type CheckpointRow = typeof checkpoints.$inferSelect

export const leases = pgTable(
  'leases',
  {
    id: uuid().primaryKey(),
    serial: serial(),
    conversationId: uuid().notNull(),
    dispatchId: uuid().notNull(),
    childId: childId(),
    attemptId: uuid()
      .notNull()
      .references(() => attempts.id),
    generation: integer().notNull(),
    state: text().$type<LeaseView['state']>().notNull(),
    pool: text().notNull(),
    hostId: uuid().references(() => hosts.id),
    peer: text(),
    /** Only a peer's lease runs out. */
    expiresAt: moment(),
    /** The digests of a peer's last upload, and of the result that it returned. */
    upload: text(),
    returned: text(),
    /** Stand in for its profile's. */
    model: text(),
    reasoningEffort: text(),
    /** Set once, just before launch. */
    packet: json().$type<Packet>(),
    /** The machine on which it has a slot, from before that has a host. */
    machineId: uuid(),
    /** The random part of its gateway key, which opens nothing once the lease is released. */
    secret: text().notNull(),
    /** How many of the holder's reports have been applied. */
    reports: integer().notNull().default(0),
    stopReason: text().$type<StopReason>(),
    /** What a provider said of the request for which it was stopped. */
    stopMessage: text(),
    /** The hold that did not fit a ceiling, though nothing else was held. Its child waits until there is room for it. */
    refused: wide(),
    /** When a lane that the request could have afforded may be back, and the refusal lapses. */
    refusedUntil: moment(),
    outcome: json().$type<Outcome>(),
    /** Each call of `delegate`. Its tasks become children only with the checkpoint that holds the call. */
    delegations: json().$type<{ digest: string; tasks: Task[] }[]>(),
    /** A call of `ask`, which likewise counts only with its checkpoint. */
    question: text(),
    createdAt: createdAt(),
    releasedAt: moment(),
  },
  (t) => [
    unique('leases_generation').on(t.childId, t.generation),
    uniqueIndex('leases_one_live_per_child').on(t.childId).where(sql`${t.releasedAt} is null`),
    index('leases_by_machine').on(t.machineId).where(sql`${t.machineId} is not null`),
    index('leases_live').on(t.dispatchId).where(sql`${t.releasedAt} is null`),
  ],
)
export type LeaseRow = typeof leases.$inferSelect

/** A browser that has signed in. */
export const signIns = pgTable('sign_ins', {
  digest: text().primaryKey(),
  /** Null for the operator. */
  userId: uuid().references(() => tokens.id),
  createdAt: createdAt(),
})

import { sql } from 'drizzle-orm'
import { index, integer, json, pgTable, primaryKey, text, uniqueIndex, uuid } from 'drizzle-orm/pg-core'
import type { Need, Quota } from '../../shared/cloud/quota.ts'
import type { CloudPool } from '../../shared/config/pools.ts'
import type { MachineView } from '../../shared/contracts/fleet.ts'
import type { Blocker, Failure } from '../../shared/contracts/receipts.ts'
import { createdAt, moment, serial, wide } from './columns.ts'
import { dispatches } from './dispatches.ts'

/** A VM or a Pod, from before it is asked for until its deletion is confirmed. For that long its row is its reservation of quota. */
export const machines = pgTable(
  'machines',
  {
    id: uuid().primaryKey(),
    serial: serial().unique(),
    name: text().notNull(),
    /** As they were when it was planned, so that it can be deleted whatever becomes of the config. */
    pool: json().$type<CloudPool>().notNull(),
    zone: text().notNull(),
    needs: json().$type<Need[]>().notNull(),
    state: text().$type<MachineView['state']>().notNull(),
    /** Makes a repeat of its creation harmless. A new one is drawn only after a try has failed for certain. */
    requestId: uuid().notNull().defaultRandom(),
    /** The creation or the deletion that is under way. */
    operation: text(),
    /** Its join token and its host's token are both made from this. */
    secret: text().notNull(),
    /** Of a join token that the machine drew itself, once the cloud has shown which that is. */
    joinDigest: text(),
    hostId: uuid(),
    /** Why it cannot start yet. Meanwhile it has no leases, and its pool gets no other machine. */
    stall: json().$type<Blocker>(),
    /** When a child last waited for its stall to end. */
    awaitedAt: moment(),
    /** Why it takes no more leases. */
    retiring: json().$type<Failure>(),
    /** The last call about it that failed, until one succeeds. */
    error: json().$type<Failure>(),
    createdAt: createdAt(),
    /** When the cloud was seen to have it. */
    confirmedAt: moment(),
    retiringAt: moment(),
    goneAt: moment(),
  },
  (t) => [
    index('machines_live').on(t.serial).where(sql`${t.goneAt} is null`),
    index('machines_by_end').on(t.goneAt),
  ],
)
export type MachineRow = typeof machines.$inferSelect

/** A span of a machine's time, held on one dispatch's account and the day's before it begins. In nano-dollars. */
export const billingIntervals = pgTable(
  'billing_intervals',
  {
    serial: serial().primaryKey(),
    machineId: uuid()
      .notNull()
      .references(() => machines.id),
    dispatchId: uuid()
      .notNull()
      .references(() => dispatches.id),
    accountId: text().notNull(),
    dayId: text().notNull(),
    from: moment().notNull(),
    held: wide().notNull(),
    /** Null until it is settled. */
    cost: wide(),
  },
  (t) => [
    index('billing_intervals_by_dispatch').on(t.dispatchId),
    index('billing_intervals_by_machine').on(t.machineId),
    uniqueIndex('billing_intervals_one_open').on(t.machineId).where(sql`${t.cost} is null`),
  ],
)
export type BillingIntervalRow = typeof billingIntervals.$inferSelect

/** What is known of a pool's quota in one region, or in its namespace. */
export const regions = pgTable(
  'regions',
  {
    pool: text().notNull(),
    region: text().notNull(),
    /** Of the pool's settings. What was learnt under others does not count. */
    digest: text().notNull(),
    /** What one machine takes. */
    needs: json().$type<Need[]>(),
    quotas: json().$type<Quota[]>().notNull(),
    readAt: moment(),
    triedAt: moment(),
    /** Why the last reading failed. */
    problem: json().$type<Failure>(),
    /** Why the last machine came to nothing. Until one joins, they are tried one at a time, and none before `blockedUntil`. */
    block: json().$type<Blocker>(),
    blockedUntil: moment(),
    strikes: integer().notNull().default(0),
  },
  (t) => [primaryKey({ columns: [t.pool, t.region] })],
)
export type RegionRow = typeof regions.$inferSelect

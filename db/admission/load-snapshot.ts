import { and, count, eq, inArray, isNull, ne, sql } from 'drizzle-orm'
import { alias } from 'drizzle-orm/pg-core'
import { heartbeat } from '../../shared/config/heartbeat.ts'
import { gcePools } from '../../shared/config/pools.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { Board } from '../../shared/lanes/board.ts'
import { WAITING_STATES } from '../../shared/lifecycle.ts'
import { listLiveMachines } from '../cloud/machines.ts'
import { listRegions } from '../cloud/regions.ts'
import { listReadyHosts } from '../hosts/read-hosts.ts'
import { findDay } from '../ledger/holds.ts'
import { countUnreviewed } from '../pull-requests/pull-requests.ts'
import {
  budgetAccounts,
  children,
  claims,
  computers,
  dependencies,
  dispatches,
  leases,
} from '../schema/index.ts'
import type { Db } from '../store.ts'

const isWaiting = inArray(children.state, [...WAITING_STATES])
const isOpen = isNull(dispatches.summarizedAt)

export async function listWaitingConversations(db: Db): Promise<string[]> {
  const rows = await db
    .selectDistinct({ id: dispatches.conversationId })
    .from(dispatches)
    .where(
      and(
        isOpen,
        sql`exists (select 1 from ${children} c where c.dispatch_id = ${dispatches}.id and c.state in ${WAITING_STATES})`,
      ),
    )
  return rows.map(({ id }) => id)
}

/** The waiting children of these conversations, and everything in the fleet that limits them. */
export async function loadAdmissionSnapshot(db: Db, conversationIds: string[], now: Date, config: Config) {
  const pools = gcePools(config)
  const open = await db
    .select({
      id: dispatches.id,
      conversationId: dispatches.conversationId,
      concurrency: dispatches.concurrency,
      sandbox: dispatches.sandbox,
      repository: dispatches.repository,
      forgeRepository: dispatches.forgeRepository,
      createdAt: dispatches.createdAt,
      account: budgetAccounts,
    })
    .from(dispatches)
    .innerJoin(budgetAccounts, eq(budgetAccounts.id, dispatches.accountId))
    .where(and(isOpen, inArray(dispatches.conversationId, conversationIds)))
    .orderBy(dispatches.serial)
  const waitsHere = and(
    inArray(
      children.dispatchId,
      open.map(({ id }) => id),
    ),
    isWaiting,
  )
  const needed = alias(children, 'needed')
  const [waiting, unmet, live, liveComputers, hosts, today, unreviewed] = await Promise.all([
    db
      .select({
        id: children.id,
        dispatchId: children.dispatchId,
        conversationId: children.conversationId,
        profile: children.profile,
        lanes: children.lanes,
        state: children.state,
        blockedBy: children.blockedBy,
        attempt: children.attempt,
        attemptId: children.attemptId,
        pullRequestId: children.pullRequestId,
        claim: claims.state,
        generation: sql<number>`coalesce(${computers.generation}, 0)`,
      })
      .from(children)
      .leftJoin(computers, eq(computers.childId, children.id))
      .leftJoin(claims, eq(claims.childId, children.id))
      .where(waitsHere)
      // A child that has begun goes first: it has a computer, and work that is worth finishing.
      .orderBy(sql`${children.priority} desc, ${children.attempt} > 0 desc`, children.position),
    db
      .select({ childId: dependencies.childId, id: needed.id, taskId: needed.taskId, state: needed.state })
      .from(children)
      .innerJoin(dependencies, eq(dependencies.childId, children.id))
      .innerJoin(needed, eq(needed.id, dependencies.dependsOnId))
      .where(and(waitsHere, ne(needed.state, 'completed'))),
    db
      .select({
        dispatchId: leases.dispatchId,
        conversationId: leases.conversationId,
        pool: leases.pool,
        hostId: leases.hostId,
        profile: children.profile,
        lanes: children.lanes,
        hasRunBefore: sql<boolean>`${leases.generation} > 1`,
      })
      .from(leases)
      .innerJoin(children, eq(children.id, leases.childId))
      .where(isNull(leases.releasedAt)),
    db
      .select({ conversationId: computers.conversationId, n: count() })
      .from(computers)
      .where(sql`${computers.state} <> 'destroyed'`)
      .groupBy(computers.conversationId),
    listReadyHosts(db, heartbeat(config).lateAfterMs),
    findDay(db, now.getTime()),
    countUnreviewed(
      db,
      open.flatMap(({ forgeRepository }) => forgeRepository ?? []),
    ),
  ])
  const [regions, machines] =
    pools.length > 0 ? await Promise.all([listRegions(db, pools), listLiveMachines(db)]) : [[], []]
  return {
    regions,
    machines,
    dispatches: open,
    waiting,
    unmet,
    leases: live,
    computers: liveComputers,
    hosts,
    today,
    unreviewed,
  }
}

export type AdmissionSnapshot = Awaited<ReturnType<typeof loadAdmissionSnapshot>> & { board: Board }
export type WaitingChild = AdmissionSnapshot['waiting'][number]

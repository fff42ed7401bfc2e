import { and, count, desc, eq, inArray, isNotNull, isNull, ne, notInArray, or, sql } from 'drizzle-orm'
import { alias } from 'drizzle-orm/pg-core'
import type { AdmissionSnapshot, StoredSnapshot } from '../../shared/admission/snapshot.ts'
import { heartbeat } from '../../shared/config/heartbeat.ts'
import { cloudPools } from '../../shared/config/pools.ts'
import type { Config } from '../../shared/config/schema.ts'
import { ADMISSION_PHASES, FINAL_STATES, WAITING_STATES } from '../../shared/contracts/phases.ts'
import { OPEN_POLICY } from '../../shared/contracts/policy.ts'
import { listLiveMachines } from '../cloud/machines.ts'
import { listRegions } from '../cloud/regions.ts'
import { listRestingHosts } from '../hosts/health.ts'
import { listPeerRows, readAuthors } from '../hosts/peers.ts'
import { listReadyHosts } from '../hosts/read-hosts.ts'
import { readSpending } from '../ledger/read-spending.ts'
import { countUnreviewed } from '../pull-requests/pull-requests.ts'
import {
  attempts,
  budgetAccounts,
  children,
  claims,
  computers,
  dependencies,
  dispatches,
  goals,
  leases,
} from '../schema/index.ts'
import { uuids } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

const RECENT = 1000

/** How each profile did in the fleet's latest attempts. A quick failure says nothing of its latency. */
export async function readHistory(db: Db): Promise<AdmissionSnapshot['history']> {
  const recent = db
    .select({ profile: attempts.profile, accepted: attempts.accepted, ranMs: attempts.ranMs })
    .from(attempts)
    .where(isNotNull(attempts.accepted))
    .orderBy(desc(attempts.createdAt))
    .limit(RECENT)
    .as('recent')
  const rows = await db
    .select({
      profile: recent.profile,
      attempts: count(),
      errors: sql`count(*) filter (where not ${recent.accepted})`.mapWith(Number),
      meanMs: sql<number | null>`(avg(${recent.ranMs}) filter (where ${recent.accepted}))::float8`,
    })
    .from(recent)
    .groupBy(recent.profile)
  return new Map(rows.map(({ profile, ...history }) => [profile, history]))
}

const isWaiting = and(
  inArray(children.state, [...WAITING_STATES]),
  inArray(children.phase, [...ADMISSION_PHASES]),
)
/** Admission's events depend on none of this, so it is not read. */
const IDLE = {
  ...{ hostLosses: 0, askedAboutChecks: false, reviewRounds: 0, sentBack: 0 },
  leaseId: null,
  question: null,
  pendingResult: null,
  cancelRequested: false,
  cancelCause: null,
}
const isOpen = isNull(dispatches.summarizedAt)

const { taskId, profile, level, lanes, wire, terms, mode, forPeers } = children
const standing = { taskId, profile, level, lanes, wire, terms, mode, forPeers }

export async function listWaitingConversations(db: Db, { forPeers = false } = {}): Promise<string[]> {
  const rows = await db
    .selectDistinct({ id: dispatches.conversationId })
    .from(dispatches)
    .where(
      and(
        isOpen,
        sql`exists (select 1 from ${children} c where c.dispatch_id = ${dispatches}.id and c.state in ${WAITING_STATES} ${forPeers ? sql`and c.for_peers` : sql``})`,
      ),
    )
  return rows.map(({ id }) => id)
}

/**
 * The first children of each line that wait for no other, in the order of `compareReady` and of their index. The lines are found
 * by skipping through that index.
 */
const listFront = (dispatchIds: string[], size: number) => sql`
  with recursive lines(dispatch_id, line) as (
    select id, '' from unnest(${uuids(dispatchIds)}) as dispatch(id)
    union all
    select dispatch_id, (
      select c.line from ${children} c
      where c.dispatch_id = lines.dispatch_id and c.state in ('queued', 'quota-blocked') and c.line > lines.line
      order by c.line limit 1)
    from lines where line is not null)
  select front.id from lines, lateral (
    select c.id from ${children} c
    where c.dispatch_id = lines.dispatch_id and c.line = lines.line
      and c.state in ('queued', 'quota-blocked') and c.phase in ${ADMISSION_PHASES} and not exists (
      select 1 from ${dependencies} d join ${children} needed on needed.id = d.depends_on_id
      where d.child_id = c.id and needed.state <> 'completed'
        and (d.kind in ('start', 'part') or needed.state not in ${FINAL_STATES}) offset 0)
    order by c.is_deferred, c.priority desc, c.chain desc, (c.attempt = 0), c.position
    limit ${sql.raw(String(size))}) front`

/**
 * The waiting children of these conversations, and everything in the fleet that limits them. With `front`, it has only that
 * many of each line, and none that waits for another.
 */
export async function loadAdmissionSnapshot(
  db: Db,
  conversationIds: string[],
  now: Date,
  config: Config,
  front?: number,
): Promise<StoredSnapshot> {
  const pools = cloudPools(config)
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
      goalId: dispatches.goalId,
      pausedBy: dispatches.pausedBy,
      policy: goals.policy,
    })
    .from(dispatches)
    .leftJoin(goals, eq(goals.id, dispatches.goalId))
    .innerJoin(budgetAccounts, eq(budgetAccounts.id, dispatches.accountId))
    .where(and(isOpen, inArray(dispatches.conversationId, conversationIds)))
    .orderBy(dispatches.serial)
  const dispatchIds = open.map(({ id }) => id)
  const waitsHere = and(inArray(children.dispatchId, dispatchIds), isWaiting)
  const needed = alias(children, 'needed')
  const isNeeded = sql<boolean>`${dependencies.kind} in ('start', 'part')`
  const [waiting, unmet, live, liveComputers, hosts, resting, spending, unreviewed] = await Promise.all([
    db
      .select({
        id: children.id,
        dispatchId: children.dispatchId,
        conversationId: children.conversationId,
        ...standing,
        line: children.line,
        title: sql<string>`case when ${children.forPeers} then left(${children.title}, 200) else '' end`,
        approvedAt: children.approvedAt,
        model: children.model,
        profileRequest: children.profileRequest,
        isDeferred: children.isDeferred,
        avoidHostId: children.avoidHostId,
        priority: children.priority,
        wave: children.wave,
        chain: children.chain,
        parentId: children.parentId,
        phase: children.phase,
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
      .where(front ? sql`${children.id} = any(array(${listFront(dispatchIds, front)}))` : waitsHere)
      .orderBy(children.position),
    front
      ? []
      : db
          .select({
            childId: dependencies.childId,
            id: needed.id,
            taskId: needed.taskId,
            state: needed.state,
            isNeeded,
          })
          .from(children)
          .innerJoin(dependencies, eq(dependencies.childId, children.id))
          .innerJoin(needed, eq(needed.id, dependencies.dependsOnId))
          .where(
            and(
              waitsHere,
              ne(needed.state, 'completed'),
              or(isNeeded, notInArray(needed.state, [...FINAL_STATES])),
            ),
          ),
    db
      .select({
        dispatchId: leases.dispatchId,
        conversationId: leases.conversationId,
        pool: leases.pool,
        hostId: leases.hostId,
        peer: leases.peer,
        model: leases.model,
        ...standing,
        repository: dispatches.repository,
        goalId: dispatches.goalId,
        hasRunBefore: sql<boolean>`${leases.generation} > 1`,
      })
      .from(leases)
      .innerJoin(children, eq(children.id, leases.childId))
      .innerJoin(dispatches, eq(dispatches.id, leases.dispatchId))
      .where(isNull(leases.releasedAt)),
    db
      .select({ conversationId: computers.conversationId, parentId: children.parentId, n: count() })
      .from(computers)
      .innerJoin(children, eq(children.id, computers.childId))
      .where(sql`${computers.state} <> 'destroyed'`)
      .groupBy(computers.conversationId, children.parentId),
    listReadyHosts(db, heartbeat(config).lateAfterMs),
    listRestingHosts(db),
    readSpending(
      db,
      config,
      now.getTime(),
      open.map(({ repository }) => repository),
    ),
    countUnreviewed(
      db,
      open.flatMap(({ forgeRepository }) => forgeRepository ?? []),
    ),
  ])
  const [regions, machines] =
    pools.length > 0 ? await Promise.all([listRegions(db, pools), listLiveMachines(db)]) : [[], []]
  const forPeers = waiting.flatMap(({ id, forPeers }) => (forPeers ? id : []))
  return {
    regions,
    machines,
    peers: forPeers.length > 0 ? await listPeerRows(db) : [],
    authors: await readAuthors(
      db,
      forPeers,
      waiting.flatMap(({ id, terms }) => (terms.action === 'review' ? id : [])),
    ),
    dispatches: open.map((dispatch) => ({ ...dispatch, policy: { ...OPEN_POLICY, ...dispatch.policy } })),
    waiting: waiting.map((child) => Object.assign(child, IDLE)),
    unmet,
    leases: live,
    computers: liveComputers,
    hosts,
    resting,
    spending,
    unreviewed,
  }
}

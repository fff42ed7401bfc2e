import { and, count, eq, inArray, isNull, notInArray, type SQL, sql } from 'drizzle-orm'
import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import type { Config } from '../../shared/config/schema.ts'
import { FINAL_STATES } from '../../shared/contracts/phases.ts'
import { kindOf, type PastCost } from '../../shared/money/forecast.ts'
import type { Spending } from '../../shared/money/spending.ts'
import { utcDate } from '../../shared/units/calendar.ts'
import { toNanos } from '../../shared/units/money.ts'
import { budgetAccounts, children, computers, dispatches, goals, leases } from '../schema/index.ts'
import { uuids } from '../store/sql.ts'
import type { Db } from '../store/store.ts'
import { findDay } from './holds.ts'

/** How many of a repository's latest tasks a forecast goes by. */
const RECENT = 100

/** What a child has cost, with its sub-tasks, its reviews and the children that it resumes. */
const costOf = (id: SQL) => sql`(
  with recursive family(id) as (
    select ${id}
    union select kin.id from family, lateral (
      select sub.id from children sub where sub.parent_id = family.id
      union all select heir.continues from children heir join dispatches made on made.id = heir.dispatch_id
      where heir.id = family.id and made.origin = 'resume') kin)
  select coalesce(sum(cost), 0)::float8 from ledger where child_id = any(array(select id from family)))`

const ended = z.object({
  id: z.string(),
  accountId: z.string(),
  repository: z.string(),
  profile: z.string(),
  state: z.string(),
})
const bill = z.object({ id: z.string(), cost: z.number(), model: z.string().nullable() })

/** A child that has ended never changes. */
const bills = new LRUCache<string, z.infer<typeof bill>>({ max: 100 * RECENT })

/** A retry or a follow-up goes on from finished work, so it says nothing of what a whole task costs. */
async function readPastCosts(db: Db, config: Config, repositories: string[]): Promise<PastCost[]> {
  if (repositories.length === 0) return []
  const rows = await db.execute(sql`
    select recent.* from json_array_elements_text(${JSON.stringify([...new Set(repositories)])}::text::json) wanted, lateral (
      select c.id, d.account_id as "accountId", d.repository, c.profile, c.state
      from (select * from dispatches where repository = wanted.value and coalesce(origin, 'resume') = 'resume'
        order by serial desc limit ${RECENT}) d,
      lateral (select id, profile, state from children
        where dispatch_id = d.id and state in ('completed', 'failed') and parent_id is null and not for_peers
        order by finished_at desc limit ${RECENT}) c
      limit ${RECENT}) recent`)
  const tasks = rows.map((row) => ended.parse(row))
  const unknown = tasks.flatMap(({ id }) => (bills.has(id) ? [] : id))
  if (unknown.length > 0) {
    const summed = await db.execute(sql`
      select task.id, ${costOf(sql`task.id`)} as cost,
        (select requested_model from ledger where child_id = task.id order by serial limit 1) as model
      from unnest(${uuids(unknown)}) task(id)`)
    for (const row of summed.map((row) => bill.parse(row))) bills.set(row.id, row)
  }
  return tasks.flatMap(({ id, accountId, repository, profile, state }) => {
    const { cost = 0, model } = bills.get(id) ?? {}
    if (cost === 0 && state === 'failed') return []
    return { kind: kindOf(config, repository, { profile, model }), accountId, cost }
  })
}

async function countUnbegun(db: Db, config: Config): Promise<Spending['unbegun']> {
  const { accountId, repository } = dispatches
  const rows = await db
    .select({ accountId, repository, policy: goals.policy, profile: children.profile, n: count() })
    .from(dispatches)
    .innerJoin(children, eq(children.dispatchId, dispatches.id))
    .leftJoin(goals, eq(goals.id, dispatches.goalId))
    .where(
      and(
        isNull(dispatches.summarizedAt),
        inArray(children.state, ['queued', 'quota-blocked']),
        sql`${children.attempt} = 0 and not ${children.forPeers}`,
      ),
    )
    .groupBy(dispatches.id, goals.id, children.profile)
  return rows.map(({ accountId, repository, policy, profile, n }) => ({
    ...{ accountId, n },
    kind: kindOf(config, repository, { profile, model: policy?.childModel }),
  }))
}

/** `repositories` are those whose history is wanted, besides those of the children that have begun. */
export async function readSpending(
  db: Db,
  config: Config,
  now: number,
  repositories: string[] = [],
): Promise<Spending> {
  const { id, profile, parentId, priority, chain, state, mode, leaseId } = children
  const [today, rows] = await Promise.all([
    findDay(db, now),
    db
      .select({
        child: { id, profile, parentId, priority, chain, state, mode, leaseId },
        hasPassed: sql<boolean>`${children.pendingResult} is not null`,
        spent: costOf(sql`children.id`).mapWith(Number),
        account: budgetAccounts,
        repository: dispatches.repository,
        model: leases.model,
        stopReason: leases.stopReason,
        isLive: sql<boolean>`${leases.releasedAt} is null`,
        refused: leases.refused,
        refusedUntil: leases.refusedUntil,
      })
      .from(computers)
      .innerJoin(children, eq(children.id, computers.childId))
      .innerJoin(leases, and(eq(leases.childId, children.id), eq(leases.generation, computers.generation)))
      .innerJoin(dispatches, eq(dispatches.id, children.dispatchId))
      .innerJoin(budgetAccounts, eq(budgetAccounts.id, dispatches.accountId))
      .where(
        and(
          isNull(dispatches.summarizedAt),
          sql`${computers.state} <> 'destroyed' and not ${children.forPeers}`,
          notInArray(children.state, [...FINAL_STATES]),
        ),
      ),
  ])
  const spending: Spending = {
    day: { spent: 0, reserved: 0, ...today, id: utcDate(now), ceiling: toNanos(config.budgets.dailyCostUsd) },
    accounts: [...new Map(rows.map(({ account }) => [account.id, account])).values()],
    begun: [],
    unbegun: rows.some(({ spent, refused }) => spent > 0 || refused !== null)
      ? await countUnbegun(db, config)
      : [],
    past: await readPastCosts(db, config, [...repositories, ...rows.map(({ repository }) => repository)]),
  }
  for (const { child, spent, account, repository, model, stopReason, ...row } of rows) {
    const known = { kind: kindOf(config, repository, { ...child, model }), accountId: account.id }
    const isBeingJudged = child.state === 'checkpointing' && !stopReason
    if (isBeingJudged || row.hasPassed || child.mode === 'validate') {
      if (spent > 0) spending.past.push({ ...known, cost: spent })
    } else
      spending.begun.push({
        ...known,
        id: child.id,
        spent,
        priority: child.priority,
        isAwaited: child.chain > 1 || child.parentId !== null,
        isRunning: row.isLive && !stopReason,
        isMakingWay: stopReason === 'finishing_first' && child.leaseId !== null,
        refusal: row.refused === null ? null : { amount: row.refused, until: row.refusedUntil },
      })
  }
  return spending
}

import { and, desc, eq, gte, isNull, or, sql } from 'drizzle-orm'
import { countActs, readActs } from '../receipts/acts.ts'
import { listStandstills } from '../receipts/standstills.ts'
import {
  backlogs,
  children,
  dependencies,
  dispatches,
  landings,
  ledger,
  publications,
  pullRequests,
} from '../schema/index.ts'
import { isPlanUsed } from '../store/plans.ts'
import { isListed } from '../store/rows.ts'
import { isAmong, only, uuids } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

const spent = sql`coalesce(sum(${ledger.cost}), 0)`.mapWith(Number)

/** The lines of dispatches in which some ending may still wait for a person, however old it is. */
const unfinishedBusiness = sql`
  select d.root_id from ${children} c
  join ${dispatches} d on d.id = c.dispatch_id
  left join ${landings} l on l.id = c.landing_id
  left join ${pullRequests} p on p.id = c.pull_request_id
  where c.state in ('completed', 'failed') and c.parent_id is null and not c.is_dismissed
    and coalesce(d.origin, '') not in ('proof', 'landing') and c.terms->>'action' <> 'verify'
    and coalesce(l.state, '') not in ('landed', 'discarded') and coalesce(p.state, '') not in ('merged', 'closed')
    and not exists (select 1 from ${children} heir where heir.continues = c.id and (c.state = 'failed' or heir.state = 'completed'))`

/** Of those, and of the dispatches that are open or have ended `since`, newest first. Costs are in nano-dollars. */
export async function readReportFacts(db: Db, since: Date) {
  const [rows, standstills, ended, { total }] = await Promise.all([
    db
      .select({
        child: children,
        repository: dispatches.repository,
        publication: publications,
        followsUp: dispatches.followsUp,
        origin: dispatches.origin,
        pullState: pullRequests.state,
        isPlanUsed,
        landing: { state: landings.state, commit: landings.commit, reason: landings.reason },
      })
      .from(dispatches)
      .innerJoin(children, eq(children.dispatchId, dispatches.id))
      .leftJoin(publications, eq(publications.childId, children.id))
      .leftJoin(landings, eq(landings.id, children.landingId))
      .leftJoin(pullRequests, eq(pullRequests.id, children.pullRequestId))
      .where(
        and(
          isListed,
          or(
            isNull(dispatches.finishedAt),
            gte(dispatches.finishedAt, since),
            sql`${dispatches.rootId} in (${unfinishedBusiness})`,
          ),
        ),
      )
      .orderBy(desc(dispatches.serial), children.position),
    listStandstills(db),
    db
      .select({ dispatchId: dispatches.id, repository: dispatches.repository, status: backlogs.status })
      .from(dispatches)
      .innerJoin(backlogs, eq(backlogs.dispatchId, dispatches.id))
      .where(or(isNull(dispatches.finishedAt), gte(dispatches.finishedAt, since))),
    db.select({ total: spent }).from(ledger).where(gte(ledger.createdAt, since)).then(only),
  ])
  const costOf = await readCosts(
    db,
    rows.map(({ child }) => child),
  )
  const actsOf = await readActs(
    db,
    rows.flatMap(({ child }) => [child.id, child.dispatchId]),
  )
  const links = await db
    .select({ childId: dependencies.childId, baseId: dependencies.dependsOnId })
    .from(dependencies)
    .where(
      and(
        isAmong(
          dependencies.childId,
          rows.map(({ child }) => child.id),
        ),
        eq(dependencies.kind, 'start'),
      ),
    )
  return {
    links,
    actsOf,
    people: await countActs(db, since),
    since,
    rows,
    standstills,
    backlogs: ended,
    costOf,
    total,
  }
}

export type ReportFacts = Awaited<ReturnType<typeof readReportFacts>>

/** Each child's spend, with that of its sub-tasks and of the children that it continues. */
async function readCosts(db: Db, rows: readonly { id: string }[]): Promise<Map<string, number>> {
  const sums = await db.execute<{ id: string; cost: string }>(sql`
    with recursive line as (
      select id as root, id, continues from ${children} where id = any(${uuids(rows.map(({ id }) => id))})
      union
      select root, c.id, c.continues from line join ${children} c on c.id = line.continues or c.parent_id = line.id
    )
    select root as id, sum(cost) as cost from line join ${ledger} on child_id = line.id group by root`)
  return new Map(sums.map(({ id, cost }) => [id, Number(cost)]))
}

import { and, desc, eq, gte, isNull, or, sql } from 'drizzle-orm'
import type { Report, ReportItem } from '../../shared/contracts/report.ts'
import { isFinal } from '../../shared/lifecycle.ts'
import { toUsd } from '../../shared/money.ts'
import { excerpt } from '../../shared/planning/condense.ts'
import { clip, hideUrlCredentials } from '../../shared/text.ts'
import { isPersonal, listStandstills } from '../dispatches/standstills.ts'
import { backlogs, children, dispatches, ledger, publications } from '../schema/index.ts'
import { type Db, only } from '../store.ts'

const LISTED = 1000
const TEXT_LENGTH = 1000

const spent = sql`coalesce(sum(${ledger.cost}), 0)`.mapWith(Number)

export async function readReport(db: Db, since: Date): Promise<Report> {
  const [rows, standstills, ended, { total }] = await Promise.all([
    db
      .select({ child: children, repository: dispatches.repository, publication: publications })
      .from(dispatches)
      .innerJoin(children, eq(children.dispatchId, dispatches.id))
      .leftJoin(publications, eq(publications.childId, children.id))
      .where(
        and(isNull(dispatches.proves), or(isNull(dispatches.finishedAt), gte(dispatches.finishedAt, since))),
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
  const groups: Record<'ready' | 'needsAnswer' | 'failed', ReportItem[]> = {
    ready: [],
    needsAnswer: [],
    failed: [],
  }
  const counts = { underWay: 0, cancelled: 0 }
  const nextOf = new Map(rows.map(({ child }) => [child.continues, child]))
  const isOutdone = ({ id }: { id: string }): boolean => {
    const next = nextOf.get(id)
    return next !== undefined && (next.state === 'completed' || isOutdone(next))
  }
  const listedPulls = new Set<string | null>()
  for (const { child, repository, publication } of rows) {
    const { id, dispatchId, taskId, issue, state, blockedBy, result, pullRequestId } = child
    const error = child.error ?? (publication?.state === 'failed' ? publication.error : null)
    // Completed work stands until a retry of it completes too.
    if (
      child.terms.action === 'verify' ||
      (state === 'completed' && !error ? isOutdone(child) : nextOf.has(id))
    )
      continue
    const checks = result?.validation
    const item: ReportItem = {
      ...{ id, dispatchId, taskId, issue, blockedBy },
      title: clip(child.title, 200),
      repository: hideUrlCredentials(repository),
      branch: result?.branch ?? null,
      pullRequest: publication?.pullRequest ?? null,
      alreadyDone: result?.alreadyDone ?? false,
      error: error && { ...error, message: excerpt(error.message, TEXT_LENGTH) },
      costUsd: toUsd(costOf.get(id) ?? 0),
      validation: checks?.length
        ? checks.every(({ exitCode }) => exitCode === 0)
          ? 'passed'
          : 'failed'
        : result && !child.error
          ? 'none'
          : null,
    }
    if (blockedBy && isPersonal(blockedBy)) groups.needsAnswer.push(item)
    else if (child.parentId || (child.finishedAt && child.finishedAt < since)) continue
    else if (!isFinal(state) || publication?.state === 'pending') counts.underWay += 1
    else if (state === 'cancelled') counts.cancelled += 1
    else if (error) groups.failed.push(item)
    else if ((item.pullRequest?.state ?? 'open') === 'open' && !listedPulls.has(pullRequestId ?? id)) {
      listedPulls.add(pullRequestId ?? id)
      groups.ready.push(item)
    }
  }
  const stopped = new Map([
    ...standstills.flatMap(({ dispatchId, repository, blockedBy }) =>
      isPersonal(blockedBy)
        ? []
        : [
            [
              dispatchId,
              { dispatchId, repository, cause: { code: blockedBy.code, message: blockedBy.message } },
            ] as const,
          ],
    ),
    ...ended.flatMap(({ dispatchId, repository, status: { error } }) =>
      error
        ? [[dispatchId, { dispatchId, repository: hideUrlCredentials(repository), cause: error }] as const]
        : [],
    ),
  ] satisfies (readonly [string, Report['stopped'][number]])[])
  return {
    since: since.toISOString(),
    ready: groups.ready.slice(0, LISTED),
    needsAnswer: groups.needsAnswer.slice(0, LISTED),
    failed: groups.failed.slice(0, LISTED),
    stopped: [...stopped.values()],
    ...counts,
    costUsd: toUsd(total),
    truncated: Object.values(groups).some(({ length }) => length > LISTED),
  }
}

/** Each child's spend, with that of its sub-tasks and of the children that it continues. */
async function readCosts(db: Db, rows: readonly { id: string }[]): Promise<Map<string, number>> {
  const sums = await db.execute<{ id: string; cost: string }>(sql`
    with recursive line as (
      select id as root, id, continues from ${children} where id = any(${sql.param(rows.map(({ id }) => id))}::text[]::uuid[])
      union
      select root, c.id, c.continues from line join ${children} c on c.id = line.continues or c.parent_id = line.id
    )
    select root as id, sum(cost) as cost from line join ${ledger} on child_id = line.id group by root`)
  return new Map(sums.map(({ id, cost }) => [id, Number(cost)]))
}

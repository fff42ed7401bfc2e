import { z } from 'zod'
import { listWatches } from '../../db/forges/read-watches.ts'
import { findResults } from '../../db/landings/results.ts'
import type { ChildRow } from '../../db/schema/index.ts'
import type { ReportFacts } from '../../db/stats/read-report.ts'
import { readReportFacts } from '../../db/stats/read-report.ts'
import { listFailures, readDispatchStats, readProfileStats } from '../../db/stats/read-stats.ts'
import { getDispatchRow } from '../../db/store/rows.ts'
import { pageOf, pageRequest } from '../../shared/contracts/http.ts'
import { isDealtWith, isOnItsWay } from '../../shared/contracts/landing.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import type { Report, ReportItem } from '../../shared/contracts/report.ts'
import { report } from '../../shared/contracts/report.ts'
import { dispatchStats, failureView, profileView } from '../../shared/contracts/stats.ts'
import type { WatchView } from '../../shared/contracts/watches.ts'
import { isPersonal } from '../../shared/lifecycle/blockers.ts'
import { describeFiles, gravityOf, needsItsChecks } from '../../shared/lifecycle/concerns.ts'
import { clip, excerpt, hideUrlCredentials } from '../../shared/text/text.ts'
import { toUsd } from '../../shared/units/money.ts'
import type { ApiContext, App } from '../http/context.ts'
import { route } from '../http/route.ts'
import { noteMergedByHand } from '../landing/merged-by-hand.ts'

const LISTED = 1000
const TEXT_LENGTH = 1000

type Row = ReportFacts['rows'][number]

/** Sorts the children by what a person should do about them. */
function buildReport(facts: ReportFacts, watches: readonly WatchView[]): Report {
  const { since, costOf, actsOf, people } = facts
  const groups: Record<'ready' | 'needsAnswer' | 'failed', ReportItem[]> = {
    ready: [],
    needsAnswer: [],
    failed: [],
  }
  const counts = { underWay: 0, cancelled: 0 }
  const listedPulls = new Set<string>()
  for (const row of dropReplaced(facts.rows)) {
    const { id, state, blockedBy, parentId, finishedAt, pullRequestId } = row.child
    const item = {
      ...toItem(row, costOf.get(id) ?? 0),
      acts: [...actsOf(row.child.dispatchId), ...actsOf(id)],
    }
    // A repair that is on no pull request is told of by the landing that it serves.
    const isRepair = row.followsUp !== null && !pullRequestId
    if (blockedBy && isPersonal(blockedBy)) groups.needsAnswer.push(item)
    else if (parentId || isRepair || isDealtWith(row.landing?.state) || (finishedAt && finishedAt < since))
      continue
    else if (
      !isFinal(state) ||
      row.publication?.state === 'pending' ||
      (row.landing && isOnItsWay(row.landing.state))
    )
      counts.underWay += 1
    else if (state === 'cancelled') counts.cancelled += 1
    else if (item.error) groups.failed.push(item)
    else if ((item.pullRequest?.state ?? 'open') === 'open' && !listedPulls.has(pullRequestId ?? id)) {
      listedPulls.add(pullRequestId ?? id)
      groups.ready.push(item)
    }
  }
  return {
    since: since.toISOString(),
    ready: groups.ready.sort((a, b) => gravityOf(b.concerns) - gravityOf(a.concerns)).slice(0, LISTED),
    needsAnswer: groups.needsAnswer.slice(0, LISTED),
    failed: groups.failed.slice(0, LISTED),
    stopped: listStopped(facts),
    troubledWatches: watches.filter(({ state }) => state === 'troubled'),
    people,
    ...counts,
    costUsd: toUsd(facts.total),
    truncated: Object.values(groups).some(({ length }) => length > LISTED),
  }
}

const errorOf = ({ child, publication }: Row) =>
  child.error ?? (publication?.state === 'failed' ? publication.error : null)

/** A retry replaces what failed at once, and completed work only when it completes too. */
function dropReplaced(rows: readonly Row[]): Row[] {
  const nextOf = new Map(rows.map(({ child }) => [child.continues, child]))
  const isOutdone = ({ id }: ChildRow): boolean => {
    const next = nextOf.get(id)
    return next !== undefined && (next.state === 'completed' || isOutdone(next))
  }
  const isReplaced = (row: Row) =>
    row.child.state === 'completed' && !errorOf(row) ? isOutdone(row.child) : nextOf.has(row.child.id)
  return rows.filter((row) => row.child.terms.action !== 'verify' && !isReplaced(row))
}

function toItem(row: Row, cost: number): Omit<ReportItem, 'acts'> {
  const { id, dispatchId, taskId, issue, blockedBy, refusedHosts, title, result } = row.child
  const error = errorOf(row)
  return {
    ...{ id, dispatchId, taskId, issue, blockedBy, refusedHosts },
    title: clip(title, 200),
    landing: row.landing,
    repository: hideUrlCredentials(row.repository),
    branch: result?.branch ?? null,
    pullRequest: row.publication?.pullRequest ?? null,
    alreadyDone: result?.alreadyDone ?? false,
    error: error && { ...error, message: excerpt(error.message, TEXT_LENGTH) },
    costUsd: toUsd(cost),
    validation: validationOf(row.child),
    concerns: result?.concerns ?? [],
    diffstat: result?.files ? describeFiles(result.files) : null,
  }
}

function validationOf({ result, error }: ChildRow): ReportItem['validation'] {
  if (!result) return null
  if (result.validation.length === 0) return error ? null : 'none'
  if (needsItsChecks(result)) return 'changed'
  return error?.code !== 'validation_failed' && result.validation.every(({ exitCode }) => exitCode === 0)
    ? 'passed'
    : 'failed'
}

/** One cause for each dispatch. That its backlog gave up says the most. */
function listStopped({ standstills, backlogs }: ReportFacts): Report['stopped'] {
  const stopped = new Map<string, Report['stopped'][number]>()
  for (const { dispatchId, repository, blockedBy } of standstills) {
    const cause = { code: blockedBy.code, message: blockedBy.message }
    if (!isPersonal(blockedBy)) stopped.set(dispatchId, { dispatchId, repository, cause })
  }
  for (const { dispatchId, repository, status } of backlogs) {
    if (status.error)
      stopped.set(dispatchId, { dispatchId, repository: hideUrlCredentials(repository), cause: status.error })
  }
  return [...stopped.values()]
}

export function statsRoutes(app: App, api: ApiContext): void {
  const {
    store: { db },
    config,
  } = api
  route(app, 'GET /chat/dispatches/:id/stats', {
    summary: 'Times, success rate, retries and utilisation, by wave and by profile',
    returns: dispatchStats,
    handle: async ({ id }) => readDispatchStats(db, await getDispatchRow(db, id)),
  })

  route(app, 'GET /fleet/profiles', {
    summary: 'The profiles, and how they have done',
    returns: pageOf(profileView),
    handle: async () => ({ items: await readProfileStats(db, config), next: null }),
  })

  route(app, 'GET /fleet/failures', {
    summary:
      "The latest children whose retries are spent and that nobody has resumed, with each attempt's cause",
    query: pageRequest.pick({ limit: true }),
    returns: pageOf(failureView),
    handle: async ({ query }) => ({ items: await listFailures(db, query.limit), next: null }),
  })

  route(app, 'GET /fleet/report', {
    summary: 'What is ready, what needs an answer and what failed',
    query: z.object({ since: z.iso.datetime({ offset: true }).optional() }),
    returns: report,
    handle: async ({ query }) => {
      const read = async () =>
        buildReport(
          await readReportFacts(db, new Date(query.since ?? Date.now() - 12 * 3_600_000)),
          await listWatches(db, config),
        )
      const report = await read()
      const ids = report.ready.map(({ id }) => id)
      const results = await noteMergedByHand(api, await findResults(db, config, { ids }))
      return results.some(({ landing }) => landing === 'landed') ? read() : report
    },
  })
}

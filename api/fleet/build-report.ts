import type { ChildRow } from '../../db/schema/index.ts'
import type { ReportFacts } from '../../db/stats/read-report.ts'
import { isDealtWith, isOnItsWay } from '../../shared/contracts/landing.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import type { Report, ReportItem } from '../../shared/contracts/report.ts'
import type { WatchView } from '../../shared/contracts/watches.ts'
import { isPersonal } from '../../shared/lifecycle/blockers.ts'
import { describeFiles, gravityOf, needsItsChecks } from '../../shared/lifecycle/concerns.ts'
import { clip, excerpt, hideUrlCredentials } from '../../shared/text/text.ts'
import { toUsd } from '../../shared/units/money.ts'
import { traceWork } from './trace-work.ts'

const LISTED = 1000
const TEXT_LENGTH = 1000

type Row = ReportFacts['rows'][number]

const WEAKEST_FIRST: ReportItem['validation'][] = ['failed', 'changed', 'none', null, 'passed']

const sizeOf = ({ child }: Row): number =>
  child.result?.files?.reduce((sum, { added, removed }) => sum + (added ?? 0) + (removed ?? 0), 0) ?? 0

/** The gravest concern first, then the least validated, and then the largest. What changes nothing comes last. */
const byRisk = (a: Row, b: Row): number =>
  Number(!a.child.result?.branch) - Number(!b.child.result?.branch) ||
  gravityOf(b.child.result?.concerns ?? []) - gravityOf(a.child.result?.concerns ?? []) ||
  WEAKEST_FIRST.indexOf(validationOf(a.child)) - WEAKEST_FIRST.indexOf(validationOf(b.child)) ||
  sizeOf(b) - sizeOf(a)

const isSettled = ({ child, landing, pullState, isPlanUsed }: Row): boolean =>
  child.isDismissed ||
  isPlanUsed ||
  isDealtWith(landing?.state) ||
  (isFinal(child.state) && (pullState === 'merged' || pullState === 'closed'))

/** Sorts the children by what a person should do about them. */
export function buildReport(facts: ReportFacts, watches: readonly WatchView[]): Report {
  const { since, costOf, actsOf, people } = facts
  const groups: Record<'ready' | 'needsAnswer' | 'failed' | 'cancelled' | 'blocked', Row[]> = {
    ...{ ready: [], needsAnswer: [], failed: [], cancelled: [], blocked: [] },
  }
  let [underWay, staged] = [0, 0]
  const listedPulls = new Set<string>()
  const work = traceWork(facts)
  for (const row of facts.rows.filter(
    (row) => row.child.terms.action !== 'verify' && !work.isReplaced(row),
  )) {
    const { id, state, blockedBy, parentId, finishedAt, pullRequestId } = row.child
    // A repair that is on no pull request is told of by the landing that it serves.
    const isRepair = row.followsUp !== null && !pullRequestId
    if (blockedBy && isPersonal(blockedBy)) groups.needsAnswer.push(row)
    else if (parentId || isRepair || isSettled(row)) continue
    else if (row.landing?.state === 'staged') staged += 1
    else if (state === 'quota-blocked') groups.blocked.push(row)
    else if (
      !isFinal(state) ||
      row.publication?.state === 'pending' ||
      (row.landing && isOnItsWay(row.landing.state))
    )
      underWay += 1
    else if (state === 'cancelled') {
      if (finishedAt && finishedAt >= since) groups.cancelled.push(row)
    } else if (listedPulls.has(pullRequestId ?? id)) continue
    else if (errorOf(row)) groups.failed.push(row)
    else {
      listedPulls.add(pullRequestId ?? id)
      groups.ready.push(row)
    }
  }
  const list = (rows: readonly Row[]) =>
    rows.slice(0, LISTED).map((row) => ({
      ...toItem(row, costOf.get(row.child.id) ?? 0),
      ...work.describe(row),
      acts: [...actsOf(row.child.dispatchId), ...actsOf(row.child.id)],
    }))
  return {
    since: since.toISOString(),
    ready: list(groups.ready.sort(byRisk)),
    needsAnswer: list(groups.needsAnswer),
    failed: list(groups.failed),
    cancelledWork: list(groups.cancelled),
    stopped: listStopped(facts),
    waits: listWaits(groups.blocked),
    troubledWatches: watches.filter(({ state }) => state === 'troubled'),
    people,
    underWay,
    staged,
    blocked: groups.blocked.length,
    cancelled: groups.cancelled.length,
    costUsd: toUsd(facts.total),
    truncated: [groups.ready, groups.needsAnswer, groups.failed, groups.cancelled].some(
      ({ length }) => length > LISTED,
    ),
  }
}

/** One for each limit that passes by itself. */
function listWaits(blocked: readonly Row[]): Report['waits'] {
  const waits = new Map<string, Report['waits'][number]>()
  for (const { blockedBy } of blocked.map(({ child }) => child)) {
    if (!blockedBy?.retryAt) continue
    const { code, resource, scope, message, retryAt: until } = blockedBy
    const key = [code, resource, scope].join()
    waits.set(key, { until, message, tasks: (waits.get(key)?.tasks ?? 0) + 1 })
  }
  return [...waits.values()]
}

const errorOf = ({ child, publication }: Row) =>
  child.error ?? (publication?.state === 'failed' ? publication.error : null)

function toItem(row: Row, cost: number): Omit<ReportItem, 'acts' | 'buildsOn' | 'caution'> {
  const { id, dispatchId, taskId, issue, blockedBy, refusedHosts, title, result } = row.child
  const error = errorOf(row)
  return {
    ...{ id, dispatchId, taskId, issue, blockedBy, refusedHosts },
    title: clip(title, 200),
    summary: excerpt(result?.summary ?? '', TEXT_LENGTH),
    attempts: row.child.attempt,
    commit: result?.commit ?? null,
    isPlan: result?.plan !== undefined,
    at: (row.child.finishedAt ?? row.child.createdAt).toISOString(),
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
  if (!result || result.plan) return null
  if (result.validation.length === 0) return error ? null : 'none'
  if (error && error.code !== 'validation_failed') return null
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

import type { ChildRow } from '../../db/schema/index.ts'
import type { ReportFacts } from '../../db/stats/read-report.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import type { Report, ReportItem } from '../../shared/contracts/report.ts'
import { isPersonal } from '../../shared/lifecycle/blockers.ts'
import { clip, excerpt, hideUrlCredentials } from '../../shared/text/text.ts'
import { toUsd } from '../../shared/units/money.ts'

const LISTED = 1000
const TEXT_LENGTH = 1000

type Row = ReportFacts['rows'][number]

/** Sorts the children by what a person should do about them. */
export function buildReport(facts: ReportFacts): Report {
  const { since, costOf } = facts
  const groups: Record<'ready' | 'needsAnswer' | 'failed', ReportItem[]> = {
    ready: [],
    needsAnswer: [],
    failed: [],
  }
  const counts = { underWay: 0, cancelled: 0 }
  const listedPulls = new Set<string>()
  for (const row of dropReplaced(facts.rows)) {
    const { id, state, blockedBy, parentId, finishedAt, pullRequestId } = row.child
    const item = toItem(row, costOf.get(id) ?? 0)
    if (blockedBy && isPersonal(blockedBy)) groups.needsAnswer.push(item)
    else if (parentId || (finishedAt && finishedAt < since)) continue
    else if (!isFinal(state) || row.publication?.state === 'pending') counts.underWay += 1
    else if (state === 'cancelled') counts.cancelled += 1
    else if (item.error) groups.failed.push(item)
    else if ((item.pullRequest?.state ?? 'open') === 'open' && !listedPulls.has(pullRequestId ?? id)) {
      listedPulls.add(pullRequestId ?? id)
      groups.ready.push(item)
    }
  }
  return {
    since: since.toISOString(),
    ready: groups.ready.slice(0, LISTED),
    needsAnswer: groups.needsAnswer.slice(0, LISTED),
    failed: groups.failed.slice(0, LISTED),
    stopped: listStopped(facts),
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

function toItem(row: Row, cost: number): ReportItem {
  const { id, dispatchId, taskId, issue, blockedBy, refusedHosts, title, result } = row.child
  const error = errorOf(row)
  return {
    ...{ id, dispatchId, taskId, issue, blockedBy, refusedHosts },
    title: clip(title, 200),
    repository: hideUrlCredentials(row.repository),
    branch: result?.branch ?? null,
    pullRequest: row.publication?.pullRequest ?? null,
    alreadyDone: result?.alreadyDone ?? false,
    error: error && { ...error, message: excerpt(error.message, TEXT_LENGTH) },
    costUsd: toUsd(cost),
    validation: validationOf(row.child),
  }
}

function validationOf({ result, error }: ChildRow): ReportItem['validation'] {
  if (!result) return null
  if (result.validation.length === 0) return error ? null : 'none'
  return result.validation.every(({ exitCode }) => exitCode === 0) ? 'passed' : 'failed'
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

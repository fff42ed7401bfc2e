import type { ChildFacts } from '../../shared/contracts/events.ts'
import type {
  ChildReceipt,
  DispatchReceipt,
  Preview,
  PullRequestLink,
} from '../../shared/contracts/receipts.ts'
import { isFinal } from '../../shared/lifecycle.ts'
import { formatUsd } from '../../shared/money.ts'
import { describeBacklog, nameBacklog, summarize } from '../../shared/summarize.ts'
import { clip, count, oneLine } from '../../shared/text.ts'
import { indent, table } from '../terminal.ts'

const COMMANDS_SHOWN = 5

export const nameOf = (taskId: string): string => clip(oneLine(taskId), 32)

export function describePreview(preview: Preview, repository: string): string {
  const { tasks, concurrency, costCeilingUsd, validate, unvalidated, sandbox, labels } = preview
  const more = validate.length - COMMANDS_SHOWN
  const checks = [
    ...validate.slice(0, COMMANDS_SHOWN).map((command) => clip(oneLine(command), 200)),
    ...(more > 0 ? [`and ${more} more`] : []),
    ...(labels && validate.length === 0 ? ['none, so any change passes'] : []),
    ...(!labels && unvalidated > 0 ? [`none for ${count(unvalidated, 'task')}, so any change passes`] : []),
  ]
  const what = labels ? `Backlog of ${nameBacklog(labels)} (${tasks} to take now)` : count(tasks, 'task')
  return [
    `${what} on ${repository}, concurrency ${concurrency}, cost ceiling ${formatUsd(costCeilingUsd)}`,
    `Validation: ${checks.join(`\n${' '.repeat(12)}`)}`,
    ...(sandbox === 'none' ? ['Sandbox: none. Harnesses can reach whatever their user can.'] : []),
  ].join('\n')
}

export const describePullRequest = ({ url, state, base, notice }: PullRequestLink): string =>
  oneLine(`${url} (${state === 'open' ? `into ${base}` : state}) ${notice ?? ''}`)

/** The one thing worth knowing about a child beside its state. */
export function detailOf({ blockedBy, error, publication, result }: ChildFacts): string {
  if (error) return `${error.code}: ${oneLine(error.message)}`
  if (publication?.error && publication.state !== 'published') {
    return `not published${publication.state === 'pending' ? ' yet' : ''}: ${oneLine(publication.error.message)}`
  }
  if (publication?.state === 'pending') return 'publishing'
  if (publication?.pullRequest) return describePullRequest(publication.pullRequest)
  return oneLine(blockedBy?.message ?? result?.branch ?? '')
}

export function describeDispatch(dispatch: DispatchReceipt, children: readonly ChildReceipt[]): string {
  const rows = children.map((child) => [
    child.id,
    nameOf(child.taskId),
    child.state,
    clip(detailOf(child), 200),
  ])
  const lines = [summarize(dispatch), ...describeBacklog(dispatch)].join('\n')
  return rows.length > 0 ? `${table([['CHILD', 'TASK', 'STATE', ''], ...rows])}\n\n${lines}` : lines
}

/** How a run ended: the cause of each failure in full, and where the work is. */
export function describeEnd(dispatch: DispatchReceipt, children: readonly ChildReceipt[]): string {
  const causes = children.flatMap(({ id, taskId, error, publication }) => {
    const cause = error ?? publication?.error
    return cause && cause.code !== 'dependency_failed'
      ? [`${nameOf(taskId)} (${id}): ${cause.code}\n${indent(cause.message)}\n`]
      : []
  })
  const published = children.filter(({ publication }) => publication?.state === 'published')
  const where = published[0]?.publication?.pullRequest
    ? count(published.length, 'pull request')
    : `${count(published.length, 'branch', 'branches')} under oxfleet/${dispatch.id.slice(0, 8)}/`
  const blocker = children.find(({ state }) => state === 'quota-blocked')?.blockedBy
  const canResume =
    isFinal(dispatch.state) &&
    children.some(({ state, publication }) => state !== 'completed' || publication?.state === 'failed')
  return [
    ...causes,
    summarize(dispatch),
    published.length > 0 && `${where} in ${dispatch.repository}`,
    ...describeBacklog(dispatch),
    Boolean(dispatch.backlog?.drafted?.proposals) && 'To see them: oxfleet proposals',
    blocker?.message,
    blocker?.resource === 'dispatch_cost' && `To go on: oxfleet resume ${dispatch.id} --cost-ceiling USD`,
    canResume && `To go on with what is unfinished: oxfleet resume ${dispatch.id}`,
  ]
    .filter(Boolean)
    .join('\n')
}

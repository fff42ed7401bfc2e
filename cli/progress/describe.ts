import type { ChildFacts } from '../../shared/contracts/events.ts'
import type { ChildReceipt, DispatchReceipt, Preview } from '../../shared/contracts/receipts.ts'
import { formatUsd } from '../../shared/money.ts'
import { summarize } from '../../shared/summarize.ts'
import { clip, count, oneLine } from '../../shared/text.ts'
import { indent, table } from '../terminal.ts'

const COMMANDS_SHOWN = 5

export const nameOf = (taskId: string): string => clip(oneLine(taskId), 32)

export function describePreview(preview: Preview, repository: string): string {
  const { tasks, concurrency, costCeilingUsd, validate, unvalidated, sandbox } = preview
  const more = validate.length - COMMANDS_SHOWN
  const checks = [
    ...validate.slice(0, COMMANDS_SHOWN).map((command) => clip(oneLine(command), 200)),
    ...(more > 0 ? [`and ${more} more`] : []),
    ...(unvalidated > 0 ? [`none for ${count(unvalidated, 'task')}, so any change passes`] : []),
  ]
  return [
    `${count(tasks, 'task')} on ${repository}, concurrency ${concurrency}, cost ceiling ${formatUsd(costCeilingUsd)}`,
    `Validation: ${checks.join(`\n${' '.repeat(12)}`)}`,
    ...(sandbox === 'none' ? ['Sandbox: none. Harnesses can reach whatever their user can.'] : []),
  ].join('\n')
}

/** The one thing worth knowing about a child beside its state. */
export function detailOf({ blockedBy, error, publication, result }: ChildFacts): string {
  if (error) return `${error.code}: ${oneLine(error.message)}`
  if (publication?.error) return `not published: ${oneLine(publication.error.message)}`
  if (publication?.state === 'pending') return 'publishing'
  return oneLine(blockedBy?.message ?? result?.branch ?? '')
}

export function describeDispatch(dispatch: DispatchReceipt, children: readonly ChildReceipt[]): string {
  const rows = children.map((child) => [
    child.id,
    nameOf(child.taskId),
    child.state,
    clip(detailOf(child), 120),
  ])
  return `${table([['CHILD', 'TASK', 'STATE', ''], ...rows])}\n\n${summarize(dispatch)}`
}

/** How a run ended: the cause of each failure in full, and where the work is. */
export function describeEnd(dispatch: DispatchReceipt, children: readonly ChildReceipt[]): string {
  const causes = children.flatMap(({ id, taskId, error, publication }) => {
    const cause = error ?? publication?.error
    return cause && cause.code !== 'dependency_failed'
      ? [`${nameOf(taskId)} (${id}): ${cause.code}\n${indent(cause.message)}\n`]
      : []
  })
  const published = children.filter(({ publication }) => publication?.state === 'published').length
  const blocker = children.find(({ state }) => state === 'quota-blocked')?.blockedBy
  const canResume = dispatch.state === 'failed' || dispatch.state === 'cancelled'
  return [
    ...causes,
    summarize(dispatch),
    published > 0 &&
      `${count(published, 'branch', 'branches')} under oxfleet/${dispatch.id.slice(0, 8)}/ in ${dispatch.repository}`,
    blocker?.message,
    blocker?.resource === 'dispatch_cost' && `To go on: oxfleet resume ${dispatch.id} --cost-ceiling USD`,
    canResume && `To go on with what is unfinished: oxfleet resume ${dispatch.id}`,
  ]
    .filter(Boolean)
    .join('\n')
}

import { describeActs, describePeople } from '../../shared/contracts/acts.ts'
import { describeRefusedHosts } from '../../shared/contracts/computer-terms.ts'
import {
  describeLandingState,
  isOnItsWay,
  type LandingView,
  landings,
} from '../../shared/contracts/landing.ts'
import { childReceipt } from '../../shared/contracts/receipts.ts'
import {
  describeCountsOf,
  listFacts,
  type Report,
  type ReportItem,
  report as shape,
} from '../../shared/contracts/report.ts'
import { describeWatch } from '../../shared/contracts/watches.ts'
import { verbFor } from '../../shared/lifecycle/blockers.ts'
import { clip, count, oneLine } from '../../shared/text/text.ts'
import { NOT_LIVE, withServer } from '../fleet/connect.ts'
import type { CommonFlags } from '../input/settings.ts'
import { listConcerns, nameOf } from '../output/describe.ts'
import { indent, notify, print, show } from '../output/terminal.ts'
import { findChild } from './find-receipt.ts'

type Details = (item: ReportItem, id: string) => (string | null | undefined)[]

function describeEntry(item: ReportItem, isTeam: boolean, detailsOf: Details): string {
  const { issue, title, repository, summary, refusedHosts, error } = item
  const heading = [`${issue ? `#${issue.number} ` : ''}${clip(oneLine(title), 80)}`, ...listFacts(item)]
  const details = [
    repository,
    isTeam && describeActs(item.acts),
    !error && clip(oneLine(summary), 300),
    item.caution && `! ${item.caution}`,
    listConcerns(item.concerns),
    refusedHosts.length > 0 && describeRefusedHosts(refusedHosts),
    ...detailsOf(item, item.id.slice(0, 8)),
  ]
  return `${heading.join(' · ')}\n${indent(details.filter(Boolean).join('\n'))}`
}

const ofWaiting: Details = ({ blockedBy }, id) => {
  const verb = blockedBy && verbFor(blockedBy)
  return [blockedBy?.message, `oxfleet ${verb} ${id}${verb === 'answer' ? ' TEXT' : ''}`]
}

const ofFailed: Details = ({ error }, id) => [
  error && `${error.code}: ${clip(oneLine(error.message), 300)}`,
  `oxfleet retry ${id} ${error?.code === 'task_cost_ceiling' ? '--task-cost-ceiling USD' : '--message TEXT'}, or dismiss ${id}`,
]

const ofReady: Details = ({ pullRequest, branch, landing, isPlan }, id) => [
  pullRequest?.url ?? branch,
  pullRequest?.notice,
  landing && `Landing: ${clip(describeLandingState(landing), 500)}`,
  branch
    ? `oxfleet diff ${id}, and then land ${id} or discard ${id}`
    : `oxfleet ${isPlan ? 'plan --from' : 'status'} ${id}, or dismiss ${id}`,
]

function describeReport(report: Report, queue: readonly LandingView[]): string {
  const { since, ready, needsAnswer, failed, cancelledWork, stopped, waits, truncated } = report
  const isTeam = report.people.some(({ by }) => by !== 'operator')
  const section = (title: string, lines: readonly string[]) =>
    `${title} (${lines.length})\n${indent(lines.join('\n'))}`.trimEnd()
  const group = (title: string, items: readonly ReportItem[], detailsOf: Details) =>
    section(
      title,
      items.map((item) => describeEntry(item, isTeam, detailsOf)),
    )
  const onItsWay = queue
    .filter(({ state }) => isOnItsWay(state) || state === 'staged')
    .map(
      (one) =>
        `${clip(oneLine(one.title), 80)}, onto ${one.target}: ${clip(oneLine(describeLandingState(one)), 200)}`,
    )
  return [
    ...report.troubledWatches.map(describeWatch),
    ...stopped.map(({ dispatchId, cause }) => `Dispatch ${dispatchId} has stopped\n${indent(cause.message)}`),
    ...waits.map(
      ({ tasks, until, message }) =>
        `${count(tasks, 'task waits', 'tasks wait')} until ${toMinute(until)}\n${indent(message)}`,
    ),
    group('Needs an answer', needsAnswer, ofWaiting),
    group('Failed', failed, ofFailed),
    group('Ready for review', ready, ofReady),
    onItsWay.length > 0 && section('Landing', onItsWay),
    cancelledWork.length > 0 && group('Cancelled', cancelledWork, (_, id) => [`oxfleet retry ${id}`]),
    isTeam && `Who did what\n${indent(describePeople(report.people).join('\n'))}`,
    `Since ${toMinute(since)}: ${describeCountsOf(report)}.${truncated ? ' Not all are listed.' : ''}`,
  ]
    .filter(Boolean)
    .join('\n\n')
}

const toMinute = (time: string): string => `${time.slice(0, 16).replace('T', ' ')} UTC`

export const dismiss = (ids: readonly string[], flags: CommonFlags) =>
  withServer(flags, async ({ client }) => {
    for (const id of ids) {
      const { child } = await findChild(client, id)
      await client.send('POST', `/chat/children/${child.id}/dismiss`, {}, childReceipt)
      print(`"${nameOf(child.taskId)}" is off the report.`)
    }
    return 0
  })

export const report = (flags: CommonFlags & { since?: Date }) =>
  withServer(flags, async ({ client, isLive }) => {
    const found = await client.get(
      `/fleet/report${flags.since ? `?since=${flags.since.toISOString()}` : ''}`,
      shape,
    )
    show(flags, found, describeReport(found, (await client.get('/fleet/landings', landings)).items))
    if (!isLive && found.underWay > 0) notify(NOT_LIVE)
    return 0
  })

import { describeActs, describePeople } from '../../shared/contracts/acts.ts'
import { describeRefusedHosts } from '../../shared/contracts/computer-terms.ts'
import { describeLandingState } from '../../shared/contracts/landing.ts'
import {
  describeChecks,
  type Report,
  type ReportItem,
  report as shape,
} from '../../shared/contracts/report.ts'
import { describeWatch } from '../../shared/contracts/watches.ts'
import { verbFor } from '../../shared/lifecycle/blockers.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import { formatUsd } from '../../shared/units/money.ts'
import { NOT_LIVE, withServer } from '../fleet/connect.ts'
import type { CommonFlags } from '../input/settings.ts'
import { listConcerns } from '../output/describe.ts'
import { indent, notify, show } from '../output/terminal.ts'

function group(
  isTeam: boolean,
  title: string,
  items: readonly ReportItem[],
  detailsOf: (item: ReportItem) => (string | null | undefined)[],
): string {
  const entries = items.map((item) => {
    const { issue, title, costUsd, refusedHosts } = item
    const heading = [
      `${issue ? `#${issue.number} ` : ''}${clip(oneLine(title), 80)}`,
      formatUsd(costUsd),
      describeChecks(item),
      item.diffstat,
    ]
    const details = [
      isTeam && describeActs(item.acts),
      listConcerns(item.concerns),
      refusedHosts.length > 0 && describeRefusedHosts(refusedHosts),
      ...detailsOf(item),
    ]
    return `${heading.filter(Boolean).join(' · ')}\n${indent(details.filter(Boolean).join('\n'))}`
  })
  return `${title} (${items.length})\n${indent(entries.join('\n'))}`.trimEnd()
}

function describeReport(report: Report): string {
  const { since, ready, needsAnswer, failed, stopped, underWay, cancelled, costUsd, truncated } = report
  const isTeam = report.people.some(({ by }) => by !== 'operator')
  return [
    ...report.troubledWatches.map(describeWatch),
    ...stopped.map(({ dispatchId, cause }) => `Dispatch ${dispatchId} has stopped\n${indent(cause.message)}`),
    group(
      isTeam,
      'Ready for review',
      ready,
      ({ id, pullRequest, branch, repository, alreadyDone, landing }) => [
        pullRequest?.url ??
          (branch ? `${branch} in ${repository}` : alreadyDone ? 'It was already done.' : 'It has a report.'),
        pullRequest?.notice,
        landing && `Landing: ${clip(describeLandingState(landing), 500)}`,
        `oxfleet ${branch ? 'checkout' : 'status'} ${id}`,
      ],
    ),
    group(isTeam, 'Needs an answer', needsAnswer, ({ id, blockedBy }) => {
      const verb = blockedBy && verbFor(blockedBy)
      return [blockedBy?.message, `oxfleet ${verb} ${id}${verb === 'answer' ? ' TEXT' : ''}`]
    }),
    group(isTeam, 'Failed', failed, ({ id, error }) => [
      error && `${error.code}: ${clip(oneLine(error.message), 300)}`,
      `oxfleet retry ${id} --message TEXT`,
    ]),
    ...(isTeam ? [`Who did what\n${indent(describePeople(report.people).join('\n'))}`] : []),
    `Since ${since.replace(/\.\d+/, '')}: ${formatUsd(costUsd)} on models, ${underWay} under way, ${cancelled} cancelled.${truncated ? ' Not all are listed.' : ''}`,
  ].join('\n\n')
}

export const report = (flags: CommonFlags & { since?: Date }) =>
  withServer(flags, async ({ client, isLive }) => {
    const found = await client.get(
      `/fleet/report${flags.since ? `?since=${flags.since.toISOString()}` : ''}`,
      shape,
    )
    show(flags, found, describeReport(found))
    if (!isLive && found.underWay > 0) notify(NOT_LIVE)
    return 0
  })

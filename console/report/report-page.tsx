import { useState } from 'react'
import { Link } from 'wouter'
import { describeActs, describePeople } from '../../shared/contracts/acts.ts'
import { describeRefusedHosts } from '../../shared/contracts/computer-terms.ts'
import { describeLandingState } from '../../shared/contracts/landing.ts'
import { describeChecks, type Report, type ReportItem } from '../../shared/contracts/report.ts'
import { describeWatch } from '../../shared/contracts/watches.ts'
import { clip } from '../../shared/text/text.ts'
import { formatUsd } from '../../shared/units/money.ts'
import { useGet } from '../client/request.ts'
import { Page } from '../shell/shell.tsx'
import { InsideLink, Tabs } from '../ui/controls.tsx'
import { withoutAnsi } from '../ui/format.ts'
import { OutsideLink } from '../ui/markdown.tsx'
import { Concerns, Loaded, Notice } from '../ui/notices.tsx'

const SPANS = { '12 hours': 12, '3 days': 72, '2 weeks': 336 }

const spanOf = (hours: number) => ({ hours, since: new Date(Date.now() - hours * 3_600_000).toISOString() })

export function ReportPage() {
  const [span, setSpan] = useState(() => spanOf(12))
  const query = useGet<Report>(`/fleet/report?since=${span.since}`, 5000)
  const spans = <Tabs options={SPANS} chosen={span.hours} onChoose={(hours) => setSpan(spanOf(hours))} />
  return (
    <Page title="Report" actions={spans} isNarrow>
      <Loaded query={query}>
        {({
          ready,
          needsAnswer,
          failed,
          stopped,
          troubledWatches,
          people,
          underWay,
          cancelled,
          costUsd,
          truncated,
        }) => (
          <>
            <p className="muted">
              {formatUsd(costUsd)} on models · {underWay} under way · {cancelled} cancelled
              {truncated && ' · not all are listed'}
            </p>
            {people.some(({ by }) => by !== 'operator') && (
              <p className="muted small">{describePeople(people).join(' · ')}</p>
            )}
            {troubledWatches.map((watch) => (
              <Notice key={watch.id} tone="warn">
                <p className="typed">{withoutAnsi(clip(describeWatch(watch), 1000))}</p>
              </Notice>
            ))}
            {stopped.map(({ dispatchId, repository, cause }) => (
              <Notice key={dispatchId} tone="warn">
                <InsideLink to={`/d/${dispatchId}`}>A dispatch on {repository} has stopped</InsideLink>
                <p className="typed">{withoutAnsi(clip(cause.message, 500))}</p>
              </Notice>
            ))}
            <Group title="Ready for review" items={ready} />
            <Group title="Needs an answer" items={needsAnswer} />
            <Group title="Failed" items={failed} />
          </>
        )}
      </Loaded>
    </Page>
  )
}

const Group = ({ title, items }: { title: string; items: readonly ReportItem[] }) => (
  <section className="stack tight" aria-label={title}>
    <h2>
      {title} <span className="muted">{items.length}</span>
    </h2>
    {items.length === 0 && <p className="muted small">Nothing.</p>}
    {items.map((item) => (
      <Entry key={item.id} item={item} />
    ))}
  </section>
)

function Entry({ item }: { item: ReportItem }) {
  const { id, title, issue, pullRequest, branch, error, blockedBy, alreadyDone, costUsd } = item
  const note =
    blockedBy?.message ??
    (error
      ? `${error.code}: ${clip(error.message, 300)}`
      : (item.landing && `Landing: ${clip(describeLandingState(item.landing), 500)}`) || pullRequest?.notice)
  return (
    <article className="card stack tight">
      <div className="row">
        <Link className="link grow cut" to={`/child/${id}`}>
          {title}
        </Link>
        {issue && <OutsideLink href={issue.url}>Issue #{issue.number}</OutsideLink>}
        {pullRequest && <OutsideLink href={pullRequest.url}>Pull request #{pullRequest.number}</OutsideLink>}
      </div>
      <Concerns concerns={item.concerns} />
      {note && <p className="typed small">{withoutAnsi(note)}</p>}
      {item.refusedHosts.length > 0 && (
        <p className="typed small">{describeRefusedHosts(item.refusedHosts)}</p>
      )}
      <p className="muted small">
        {[
          formatUsd(costUsd),
          describeChecks(item),
          item.diffstat,
          alreadyDone && 'already done',
          item.acts.some(({ by }) => by !== 'operator') && describeActs(item.acts),
          !pullRequest && branch,
        ]
          .filter(Boolean)
          .join(' · ')}
      </p>
    </article>
  )
}

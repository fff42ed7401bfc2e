import './report.css'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { useEffect, useRef } from 'react'
import { describePeople } from '../../shared/contracts/acts.ts'
import { describeCountsOf, type Report } from '../../shared/contracts/report.ts'
import { describeWatch } from '../../shared/contracts/watches.ts'
import { clip, count } from '../../shared/text/text.ts'
import { get } from '../client/request.ts'
import { useStored } from '../client/storage.ts'
import { Page } from '../shell/shell.tsx'
import { Choices } from '../ui/choices.tsx'
import { InsideLink, Tabs } from '../ui/controls.tsx'
import { formatTime, inWords } from '../ui/format.ts'
import { useKeys } from '../ui/keys.ts'
import { Landings } from '../ui/landing.tsx'
import { Empty, Loaded, Notice } from '../ui/notices.tsx'
import { useKeptScroll } from '../ui/use-scroll.ts'
import { type Group, toLandAll } from './choices.tsx'
import { Entry, reread } from './entry.tsx'

const SPANS = { '12 hours': 12, '3 days': 72, '2 weeks': 336 }
const GROUPS: [Group, string][] = [
  ['needsAnswer', 'Needs an answer'],
  ['failed', 'Failed'],
  ['ready', 'Ready for review'],
  ['cancelledWork', 'Cancelled'],
]

export function ReportPage() {
  const [hours, setHours] = useStored('report span', 12)
  const query = useQuery({
    queryKey: ['/fleet/report', hours],
    queryFn: ({ signal }) =>
      get<Report>(`/fleet/report?since=${new Date(Date.now() - hours * 3_600_000).toISOString()}`, signal),
    refetchInterval: 5000,
    placeholderData: keepPreviousData,
  })
  const landAll = (
    <Choices about="All that is ready" choices={toLandAll(query.data?.ready ?? [])} onDone={reread} />
  )
  return (
    <Page title="Report" actions={landAll}>
      <Loaded query={query}>
        {(report) => (
          <>
            <Figures report={report} />
            <Standstills report={report} />
            <Entries report={report} />
            <Landings path="/fleet/landings" isQueue />
            <div className="row wrap muted small">
              <Tabs options={SPANS} chosen={hours} onChoose={setHours} />
              <p className="grow">
                {describeCountsOf(report)}, {report.cancelled} cancelled
                {report.people.some(({ by }) => by !== 'operator') &&
                  ` · ${describePeople(report.people).join(' · ')}`}
              </p>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  )
}

const Figures = ({ report }: { report: Report }) => (
  <section className="tiles" aria-label="Counts">
    {Object.entries({
      'Need you':
        report.needsAnswer.length +
        report.failed.length +
        report.staged +
        report.ready.filter(({ landing }) => landing).length +
        report.stopped.length +
        report.troubledWatches.length,
      'Ready for review': report.ready.length,
      'Under way': report.underWay,
    }).map(([label, n]) => (
      <div key={label} className="card">
        <p className="label">{label}</p>
        <p className="figure">{n}</p>
      </div>
    ))}
  </section>
)

const Standstills = ({ report: { troubledWatches, stopped, waits, truncated } }: { report: Report }) => (
  <>
    {troubledWatches.map((watch) => (
      <Notice key={watch.id} tone="warn">
        <p className="typed">{inWords(clip(describeWatch(watch), 1000))}</p>
      </Notice>
    ))}
    {stopped.map(({ dispatchId, repository, cause }) => (
      <Notice key={dispatchId} tone="warn">
        <InsideLink to={`/d/${dispatchId}`}>A dispatch on {repository} has stopped</InsideLink>
        <p className="typed">{inWords(clip(cause.message, 500))}</p>
      </Notice>
    ))}
    {waits.map(({ until, message, tasks }) => (
      <Notice key={until + message} tone="warn">
        <strong>
          {count(tasks, 'task waits', 'tasks wait')} until {formatTime(until)}
        </strong>
        <p className="typed">{inWords(message)}</p>
      </Notice>
    ))}
    {truncated && <Notice tone="idle">Only the first 1,000 of a kind are listed.</Notice>}
  </>
)

/** One entry is open. When it has been dealt with, the one that takes its place is. */
function Entries({ report }: { report: Report }) {
  const ids = GROUPS.flatMap(([group]) => report[group].map(({ id }) => id))
  const [place, setPlace] = useStored('report place', { id: '', index: 0 })
  const index = ids.includes(place.id) ? ids.indexOf(place.id) : Math.min(place.index, ids.length - 1)
  const chosen = ids[index]
  const choose = (to: number) => ids[to] && setPlace({ id: ids[to], index: to })
  useKeys({ j: () => choose(index + 1), k: () => choose(index - 1) })
  useKeptScroll('report')

  const shown = useRef(chosen)
  useEffect(() => {
    if (chosen !== place.id || index !== place.index) choose(index)
    if (shown.current === chosen) return
    const entry = shown.current && document.getElementById(`entry-${chosen}`)
    shown.current = chosen
    if (!entry) return
    entry.querySelector('button')?.focus({ preventScroll: true })
    entry.scrollIntoView()
  })

  if (ids.length === 0)
    return (
      report.staged + report.stopped.length + report.troubledWatches.length === 0 && (
        <Empty title="Nothing waits for you" />
      )
    )
  return (
    <>
      <p className="keys muted small">
        <kbd>j</kbd> and <kbd>k</kbd> step through the list. <kbd>c</kbd> goes into a diff, where the arrow
        keys choose a line and Enter comments on it.
      </p>
      {GROUPS.filter(([group]) => report[group].length > 0).map(([group, title]) => (
        <section key={group} className="stack tight" aria-label={title}>
          <h2>
            {title} <span className="muted">{report[group].length}</span>
          </h2>
          {report[group].map((item) => (
            <Entry
              key={item.id}
              {...{ item, group }}
              isChosen={item.id === chosen}
              onChoose={() => choose(ids.indexOf(item.id))}
            />
          ))}
        </section>
      ))}
    </>
  )
}

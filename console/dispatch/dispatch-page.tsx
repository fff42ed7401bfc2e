import { Landings } from '../ui/landing.tsx'
import './dispatch.css'
import { GitBranch } from 'lucide-react'
import { useEffect } from 'react'
import { Link } from 'wouter'
import type { FleetUsage } from '../../shared/contracts/lanes.ts'
import type { Overview } from '../../shared/contracts/overview.ts'
import { isFinal, STATES, type State } from '../../shared/contracts/phases.ts'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { titleOf } from '../chat/dispatch-card.tsx'
import { get, useGet } from '../client/request.ts'
import { useStored } from '../client/storage.ts'
import { useLive } from '../client/use-live.ts'
import { Page } from '../shell/shell.tsx'
import { Graph } from '../ui/graph.tsx'
import { Empty, Loaded } from '../ui/notices.tsx'
import { StateBadge } from '../ui/state.tsx'
import { useKeptScroll } from '../ui/use-scroll.ts'
import { applyToDispatch } from './apply-events.ts'
import { ChildGrid } from './child-grid.tsx'
import { Controls } from './controls.tsx'
import { Stats, Summary } from './figures.tsx'
import { Notices } from './notices.tsx'
import { PullRequests } from './pull-requests.tsx'
import { Timeline } from './timeline.tsx'

const VIEWS = {
  '': 'Children',
  timeline: 'Timeline',
  graph: 'Graph',
  pulls: 'Pull requests',
  figures: 'Figures',
}

export function DispatchPage({ id, view = '' }: { id: string; view: string | undefined }) {
  const path = `/chat/dispatches/${id}`
  const query = useLive(
    `${path}/events?output=false`,
    (signal) => get<Overview>(`${path}/overview`, signal),
    applyToDispatch,
  )
  // Usage is in the ledger and a successor has a stream of its own, so no event brings either.
  const state = query.data?.dispatch.state
  const { data: polled, refetch } = useGet<DispatchReceipt>(path, state && isFinal(state) ? 10_000 : 2000)
  useEffect(() => {
    if (state && isFinal(state)) void refetch()
  }, [state, refetch])
  // Pull requests live on after their dispatch's stream has ended.
  const isWatching = view === 'pulls' && state !== undefined && isFinal(state)
  const reload = query.refetch
  useEffect(() => {
    const timer = isWatching ? setInterval(() => document.hidden || reload(), 5000) : undefined
    return () => clearInterval(timer)
  }, [isWatching, reload])
  const fresh = polled && {
    usage: polled.usage,
    compute: polled.compute,
    chargedUsd: polled.chargedUsd,
    resumedBy: polled.resumedBy,
    continuedBy: polled.continuedBy,
    pausedBy: polled.pausedBy,
    stuckClaims: polled.stuckClaims,
  }
  const dispatch = query.data && { ...query.data.dispatch, ...fresh }
  return (
    <Page
      title={dispatch ? titleOf(dispatch) : 'Dispatch'}
      parent={dispatch && { title: 'Conversation', to: `/c/${dispatch.conversationId}` }}
      status={dispatch && <StateBadge state={dispatch.state} />}
      actions={dispatch && <Controls dispatch={dispatch} />}
    >
      <Loaded query={query}>
        {(overview) => (
          <Body overview={{ ...overview, dispatch: dispatch ?? overview.dispatch }} view={view} />
        )}
      </Loaded>
    </Page>
  )
}

function Body({ overview, view }: { overview: Overview; view: string }) {
  const { dispatch, children } = overview
  const [filter, setFilter] = useStored<State | undefined>(`filter ${dispatch.id}`, undefined)
  const [search, setSearch] = useStored(`search ${dispatch.id}`, '')
  const lanes = useGet<FleetUsage>(`/fleet/usage?dispatchId=${dispatch.id}`, 5000).data?.items ?? []
  useKeptScroll(dispatch.id)

  const words = search.trim().toLowerCase()
  const shown = children.filter(
    ({ state, title, taskId }) =>
      state === (filter ?? state) && (!words || `${title} ${taskId}`.toLowerCase().includes(words)),
  )
  return (
    <>
      <p className="origin row muted small">
        <GitBranch />
        <span className="grow">
          {dispatch.repository} at {dispatch.baseRef} <code>{dispatch.baseCommit.slice(0, 8)}</code>
          {lanes.length > 0 && ` · lanes: ${lanes.map(({ lane }) => lane).join(', ')}`}
          {dispatch.sandbox === 'none' && ' · no sandbox'}
        </span>
      </p>
      <Notices overview={overview} />
      <Summary dispatch={dispatch} />
      <Landings path={`/fleet/landings?dispatchId=${dispatch.id}`} />
      <div className="row wrap">
        <nav className="tabs" aria-label="Views">
          {Object.entries(VIEWS).map(([name, label]) => (
            <Link
              key={name}
              to={`/d/${dispatch.id}/${name}`}
              replace
              aria-current={name === view ? 'page' : undefined}
            >
              {label}
            </Link>
          ))}
        </nav>
        {view !== 'graph' && view !== 'figures' && (
          <>
            <div className="filters row wrap">
              {STATES.filter((state) => dispatch.counts[state] > 0 || state === filter).map((state) => (
                <button
                  key={state}
                  type="button"
                  aria-pressed={state === filter}
                  onClick={() => setFilter(state === filter ? undefined : state)}
                >
                  <StateBadge state={state} /> {dispatch.counts[state]}
                </button>
              ))}
            </div>
            <input
              className="input search"
              type="search"
              aria-label="Find a task"
              placeholder="Find"
              value={search}
              onChange={(event) => setSearch(event.target.value)}
            />
          </>
        )}
      </div>
      {view === 'graph' ? (
        <Graph key={children.length} all={children} />
      ) : view === 'figures' ? (
        <Stats key={dispatch.state} dispatch={dispatch} />
      ) : shown.length === 0 ? (
        <Empty
          title={
            children.length > 0
              ? 'No child matches'
              : dispatch.backlog?.isOpen
                ? 'Looking for issues…'
                : 'No issue was taken'
          }
        />
      ) : view === 'pulls' ? (
        <PullRequests shown={shown} />
      ) : view === 'timeline' ? (
        <Timeline dispatch={dispatch} shown={shown} />
      ) : (
        <ChildGrid shown={shown} />
      )}
    </>
  )
}

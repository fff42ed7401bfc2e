import { Link } from 'wouter'
import type { ChildOverview } from '../../shared/contracts/overview.ts'
import { isFinal, WAITING_STATES } from '../../shared/contracts/phases.ts'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { formatDuration } from '../ui/format.ts'
import { Badge, TONES } from '../ui/state.tsx'
import { useNow } from '../ui/use-now.ts'
import { useCells } from './use-cells.ts'

export function Timeline({ dispatch, shown }: { dispatch: DispatchReceipt; shown: ChildOverview[] }) {
  const start = Date.parse(dispatch.createdAt)
  const latest = shown.reduce(
    (latest, { spans }) => Math.max(latest, Date.parse(spans.at(-1)?.at ?? '') || 0),
    start + 1,
  )
  const end = Math.max(useNow(dispatch.finishedAt), latest)
  const { list, cells } = useCells(shown, { height: 30, minWidth: Number.POSITIVE_INFINITY })
  return (
    <div className="timeline stack tight">
      <div className="legend row wrap">
        <Badge tone="idle">queued</Badge>
        <Badge tone="warn">quota-blocked</Badge>
        <Badge tone="starting">starting</Badge>
        <Badge tone="active">running</Badge>
      </div>
      <div className="lane-of-time muted small" aria-hidden>
        <div className="axis">
          {[0, 0.5, 1].map((share) => (
            <span key={share}>{share === 0 ? '0' : formatDuration(share * (end - start))}</span>
          ))}
        </div>
      </div>
      <ul {...list} className="cells" aria-label="Timeline">
        {cells.map(({ item: child, style }) => (
          <li key={child.id} style={style}>
            <Row child={child} start={start} end={end} />
          </li>
        ))}
      </ul>
    </div>
  )
}

function Row({ child, start, end }: { child: ChildOverview; start: number; end: number }) {
  const spans = child.spans.map(({ state, at }, n) => {
    const [from, next] = [Date.parse(at), child.spans[n + 1]]
    return { state, from, n, ms: isFinal(state) ? 0 : (next ? Date.parse(next.at) : end) - from }
  })
  const total = (waiting: boolean) =>
    formatDuration(
      spans.reduce((sum, { state, ms }) => sum + (WAITING_STATES.includes(state) === waiting ? ms : 0), 0),
    )
  const percent = (ms: number) => `${(100 * ms) / (end - start)}%`
  return (
    <Link to={`/child/${child.id}`} className="lane-of-time small">
      <span className="cut">{child.taskId.startsWith('task-') ? child.title : child.taskId}</span>
      <span
        className="track"
        role="img"
        aria-label={`${child.state}; waited ${total(true)}, worked ${total(false)}`}
      >
        {spans.map(({ state, from, ms, n }) => (
          <span
            key={n}
            data-tone={TONES[state]}
            data-kind={isFinal(state) ? 'end' : WAITING_STATES.includes(state) ? 'wait' : 'work'}
            title={isFinal(state) ? state : `${state} for ${formatDuration(ms)}`}
            style={{ left: percent(from - start), width: isFinal(state) ? undefined : percent(ms) }}
          />
        ))}
      </span>
    </Link>
  )
}

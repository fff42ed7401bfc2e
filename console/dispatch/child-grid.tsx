import { memo } from 'react'
import { Link } from 'wouter'
import type { ChildOverview } from '../../shared/contracts/overview.ts'
import { isFinal, type State } from '../../shared/contracts/phases.ts'
import { formatTime, withoutAnsi } from '../ui/format.ts'
import { describeBlocker, StateBadge } from '../ui/state.tsx'
import { useCells } from './use-cells.ts'

/** What is happening comes first, and then what needs a look. */
const RANKS: Record<State, number> = {
  running: 0,
  checkpointing: 0,
  provisioning: 0,
  admitted: 0,
  failed: 1,
  'quota-blocked': 2,
  queued: 3,
  completed: 4,
  cancelled: 5,
}

export function ChildGrid({ shown }: { shown: ChildOverview[] }) {
  const ranked = shown.toSorted((a, b) => RANKS[a.state] - RANKS[b.state])
  const { list, cells } = useCells(ranked, { height: 118, minWidth: 270 })
  return (
    <ul {...list} className="cells child-grid" aria-label="Children">
      {cells.map(({ item: child, index, style }) => (
        <li key={child.id} style={style} aria-posinset={index + 1} aria-setsize={ranked.length}>
          <Card child={child} />
        </li>
      ))}
    </ul>
  )
}

function detailOf({ error, blockedBy, publication, branch, state, spans }: ChildOverview): string {
  if (error) return withoutAnsi(error.message)
  if (blockedBy) return describeBlocker(blockedBy)
  if (publication?.error && publication.state !== 'published')
    return `Not published: ${publication.error.message}`
  const pull = publication?.state === 'published' && publication.pullRequest
  if (pull)
    return (
      pull.notice ??
      `Pull request #${pull.number}, ${pull.state === 'open' ? `into ${pull.base}` : pull.state}`
    )
  if (branch) return publication?.state === 'published' ? branch : 'Publishing…'
  const since = spans.at(-1)?.at
  return since ? `${isFinal(state) ? 'At' : 'Since'} ${formatTime(since)}` : ''
}

const Card = memo(({ child }: { child: ChildOverview }) => (
  <Link to={`/child/${child.id}`} className="card" data-state={child.state}>
    <div className="row">
      <StateBadge state={child.phase} />
      <code className="task-id cut muted">{child.taskId}</code>
      <span className="wave muted small">wave {child.wave}</span>
    </div>
    <strong className="cut" title={child.title}>
      {child.title}
    </strong>
    <p className="detail muted small" title={detailOf(child)}>
      {child.concerns && <strong>Concerns: {child.concerns}. </strong>}
      {detailOf(child)}
    </p>
  </Link>
))

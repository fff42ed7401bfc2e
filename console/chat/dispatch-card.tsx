import { Link } from 'wouter'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { describeCounts, sharesCeiling } from '../../shared/lifecycle/summarize.ts'
import { count } from '../../shared/text/text.ts'
import { formatCost, formatUsd } from '../../shared/units/money.ts'
import { formatTime, nameOfRepository } from '../ui/format.ts'
import { Progress, StateBadge, totalOf } from '../ui/state.tsx'

export const titleOf = ({ counts, repository, backlog, followsUp }: DispatchReceipt): string =>
  `${followsUp ? 'A follow-up' : backlog ? 'The backlog' : count(totalOf(counts), 'task')} on ${nameOfRepository(repository)}`

export const DispatchCard = ({ dispatch }: { dispatch: DispatchReceipt }) => (
  <Link to={`/d/${dispatch.id}`} className="card stack tight">
    <div className="row">
      <strong className="grow cut">{titleOf(dispatch)}</strong>
      <StateBadge state={dispatch.state} />
    </div>
    <Progress counts={dispatch.counts} />
    <div className="row wrap muted small">
      <span className="receipt">{describeCounts(dispatch.counts)}</span>
      <span>
        {formatCost({ ...dispatch.usage, costUsd: dispatch.chargedUsd })} of{' '}
        {formatUsd(dispatch.costCeilingUsd)}
        {sharesCeiling(dispatch) && ', shared'} · {formatTime(dispatch.createdAt)}
      </span>
    </div>
  </Link>
)

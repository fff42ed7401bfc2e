import type { LaneView, Throughput } from '../../shared/contracts/lanes.ts'
import { describeBudget, describeCached } from '../../shared/lifecycle/summarize.ts'
import { count } from '../../shared/text/text.ts'
import { formatCost } from '../../shared/units/money.ts'
import { formatCount, formatTime } from '../ui/format.ts'
import { Notice } from '../ui/notices.tsx'
import { Badge } from '../ui/state.tsx'
import { Chart } from './chart.tsx'

const TONES = { ready: 'good', throttled: 'warn', probing: 'starting', out: 'bad' } as const

export function LaneCard({
  lane,
  span,
  plot,
}: {
  lane: LaneView
  span: string
  plot: Throughput | undefined
}) {
  const { name, state, models, budgets, problems, nextResetAt, inFlight, waiting, usage } = lane
  const steps = plot?.lanes.find(({ lane }) => lane === name)?.steps ?? []
  return (
    <article className="card stack" aria-label={name}>
      <div className="row">
        <h3 className="grow cut">{name}</h3>
        <Badge tone={TONES[state]}>{state}</Badge>
      </div>
      <Chart steps={steps} stepSeconds={plot?.stepSeconds ?? 60} />
      <dl className="facts">
        <dt>Budget</dt>
        <dd>
          {budgets.length === 0 && 'No limit seen yet'}
          {[...budgets.entries()].map(([n, budget]) => (
            <p key={n}>
              {describeBudget(budget)}
              {budget.model && models.length > 1 && ` for ${budget.model}`}
            </p>
          ))}
        </dd>
        <dt>Now</dt>
        <dd>
          {inFlight} under way, {waiting} waiting
          {nextResetAt && `; resets ${formatTime(nextResetAt)}`}
        </dd>
        <dt>In {span}</dt>
        <dd>
          {count(usage.requests, 'request')}, {formatCount(usage.raw.inputTokens + usage.raw.outputTokens)}{' '}
          tokens{describeCached(usage)}, {formatCost(usage)}
        </dd>
        <dt>Models</dt>
        <dd>{models.join(', ')}</dd>
      </dl>
      {problems.map(({ model, message }) => (
        <Notice key={model} tone="warn">
          {message}
        </Notice>
      ))}
    </article>
  )
}

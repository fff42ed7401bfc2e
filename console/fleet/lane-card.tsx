import type { LaneView, Throughput } from '../../shared/contracts/lanes.ts'
import { describeBudget, describeCached } from '../../shared/lifecycle/summarize.ts'
import { count } from '../../shared/text/text.ts'
import { formatCost } from '../../shared/units/money.ts'
import { formatCount, formatTime, inWords } from '../ui/format.ts'
import { Notice } from '../ui/notices.tsx'
import { Badge } from '../ui/state.tsx'
import { Fact } from '../ui/table.tsx'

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
        <Fact name="Budget">
          {budgets.length === 0 && 'No limit seen yet'}
          {[...budgets.entries()].map(([n, budget]) => (
            <p key={n}>
              {describeBudget(budget)}
              {budget.model && models.length > 1 && ` for ${budget.model}`}
            </p>
          ))}
        </Fact>
        <Fact name="Now">
          {inFlight} under way, {waiting} waiting
          {nextResetAt && `; resets ${formatTime(nextResetAt)}`}
        </Fact>
        <Fact name={`In ${span}`}>
          {count(usage.requests, 'request')}, {formatCount(usage.raw.inputTokens + usage.raw.outputTokens)}{' '}
          tokens{describeCached(usage)}, {formatCost(usage)}
        </Fact>
        <Fact name="Models">{models.join(', ')}</Fact>
      </dl>
      {problems.map(({ model, message }) => (
        <Notice key={model} tone="warn">
          {inWords(message)}
        </Notice>
      ))}
    </article>
  )
}

type Steps = Throughput['lanes'][number]['steps']

const HEIGHT = 100

/** Requests a minute as bars, under the budget as it was known at the time. A step of under a minute shows the minute that ends with it. */
function Chart({ steps, stepSeconds }: { steps: Steps; stepSeconds: number }) {
  const span = Math.max(1, Math.floor(60 / stepSeconds))
  const rateOf = (field: 'served' | 'failed', x: number) =>
    steps.slice(Math.max(0, x + 1 - span), x + 1).reduce((sum, step) => sum + step[field], 0) *
    Math.min(1, 60 / stepSeconds)
  const peaks = steps.map(({ budgetPerMinute }, x) =>
    Math.max(rateOf('served', x) + rateOf('failed', x), budgetPerMinute ?? 0),
  )
  const top = Math.ceil(Math.max(1, ...peaks))
  const heightOf = (rate: number) => (0.96 * HEIGHT * rate) / top
  const budget = steps.map(({ budgetPerMinute: rate }, x) =>
    rate === null
      ? ''
      : `${steps[x - 1]?.budgetPerMinute == null ? 'M' : 'L'}${x} ${HEIGHT - heightOf(rate)}h1`,
  )
  const total = (field: 'served' | 'failed') => steps.reduce((sum, step) => sum + step[field], 0)
  const isEmpty = total('served') + total('failed') === 0
  return (
    <figure className="chart small muted">
      <figcaption className="row">
        <span className="grow cut">{isEmpty ? 'No requests' : `0 to ${formatCount(top)} a minute`}</span>
        <span data-tone="active">served</span>
        <span data-tone="bad">failed</span>
        <span data-tone="idle">budget</span>
      </figcaption>
      <svg
        viewBox={`0 0 ${Math.max(1, steps.length)} ${HEIGHT}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`${total('served')} requests served and ${total('failed')} failed`}
      >
        {steps.map(({ at, served, failed }, x) => {
          const [low, high] = [heightOf(rateOf('served', x)), heightOf(rateOf('failed', x))]
          return (
            <g key={at}>
              <title>{`${formatTime(at)}: ${served} served, ${failed} failed`}</title>
              <rect data-tone="active" x={x + 0.1} y={HEIGHT - low} width={0.8} height={low} />
              <rect data-tone="bad" x={x + 0.1} y={HEIGHT - low - high} width={0.8} height={high} />
            </g>
          )
        })}
        <path d={budget.join('')} />
      </svg>
      <div className="row">
        <span className="grow">{steps[0] && formatTime(steps[0].at)}</span> now
      </div>
    </figure>
  )
}

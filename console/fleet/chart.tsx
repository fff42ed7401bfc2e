import type { Throughput } from '../../shared/contracts/lanes.ts'
import { formatCount, formatTime } from '../ui/format.ts'

type Steps = Throughput['lanes'][number]['steps']

const HEIGHT = 100

/** Requests a minute as bars, under the budget as it was known at the time. */
export function Chart({ steps, stepSeconds }: { steps: Steps; stepSeconds: number }) {
  const perMinute = 60 / stepSeconds
  const top = Math.ceil(
    Math.max(
      1,
      ...steps.map(({ served, failed, budgetPerMinute }) =>
        Math.max((served + failed) * perMinute, budgetPerMinute ?? 0),
      ),
    ),
  )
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
          const [low, high] = [heightOf(served * perMinute), heightOf(failed * perMinute)]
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

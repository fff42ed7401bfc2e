import { isFinal, UNDER_WAY_STATES } from '../../shared/contracts/phases.ts'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import type { DispatchStats } from '../../shared/contracts/stats.ts'
import {
  describeCompute,
  formatCachedShare,
  sharesCeiling,
  usesOf,
} from '../../shared/lifecycle/summarize.ts'
import { count } from '../../shared/text/text.ts'
import { formatUsd } from '../../shared/units/money.ts'
import { useGet } from '../client/request.ts'
import { FIGURE_COLUMNS, formatCount, formatDuration, formatShare } from '../ui/format.ts'
import { Loaded } from '../ui/notices.tsx'
import { Meter, Progress, type Tone, totalOf } from '../ui/state.tsx'
import { Table } from '../ui/table.tsx'
import { useNow } from '../ui/use-now.ts'

const USE_TONES: Record<string, Tone> = {
  productive: 'good',
  undecided: 'active',
  failedAttempts: 'bad',
  brokenStreams: 'warn',
}

export function Summary({ dispatch }: { dispatch: DispatchReceipt }) {
  const { counts, usage, compute, chargedUsd, costCeilingUsd, concurrency } = dispatch
  const now = useNow(dispatch.finishedAt)
  const active = UNDER_WAY_STATES.reduce((sum, state) => sum + counts[state], 0)
  const uses = usesOf(usage)
  const rest = uses.filter(({ use }) => use !== 'productive')
  const raw = usage.raw.inputTokens + usage.raw.outputTokens
  return (
    <div className="tiles">
      <section className="card stack tight" aria-label="Progress">
        <h2 className="label">Completed</h2>
        <p className="figure">
          {counts.completed} <small>of {totalOf(counts)}</small>
        </p>
        <Progress counts={counts} />
        <p className="muted small">
          {active} of {concurrency} at work · {formatDuration(now - Date.parse(dispatch.createdAt))}
        </p>
      </section>
      <section className="card stack tight" aria-label="Spend">
        <h2 className="label">
          Spend{compute.costUsd > 0 ? ', partly estimated' : usage.estimated && ', at most'}
        </h2>
        <p className="figure">
          {formatUsd(chargedUsd)} <small>of {formatUsd(costCeilingUsd)}</small>
        </p>
        <Meter
          parts={[
            ['spent', 'active', chargedUsd],
            ['held', 'starting', usage.heldUsd + compute.heldUsd],
          ]}
          whole={costCeilingUsd}
        />
        <p className="muted small">
          {count(usage.requests, 'model request')}
          {(sharesCeiling(dispatch) || chargedUsd - usage.costUsd - compute.costUsd > 1e-6) &&
            ` and ${formatUsd(usage.costUsd)} in this dispatch`}
          {describeCompute(compute)}
          {usage.heldUsd > 0 && ` · ${formatUsd(usage.heldUsd)} on hold`}
        </p>
      </section>
      <section className="card stack tight" aria-label="Tokens">
        <h2 className="label">Productive tokens</h2>
        <p className="figure">
          {formatCount(usage.productive.inputTokens + usage.productive.outputTokens)}{' '}
          <small>of {formatCount(raw)} raw</small>
        </p>
        <Meter parts={uses.map(({ use, tokens }) => [use, USE_TONES[use] ?? 'idle', tokens])} whole={raw} />
        <p className="muted small">
          {rest.map(({ label, tokens }) => `${label} ${formatCount(tokens)}`).join(' · ') ||
            (raw > 0 ? 'All went on accepted work' : 'None used yet')}
          {usage.cachedShare !== null && ` · ${formatCachedShare(usage)} of input from cache`}
        </p>
      </section>
    </div>
  )
}

export function Stats({ dispatch: { id, state } }: { dispatch: DispatchReceipt }) {
  const query = useGet<DispatchStats>(`/chat/dispatches/${id}/stats`, isFinal(state) ? 10_000 : 2000)
  return (
    <section className="card stack tight" aria-label="Figures">
      <Loaded query={query}>
        {({ total, waves, profiles }) => (
          <Table
            title="Figures"
            items={[
              { name: 'All', ...total },
              ...profiles.map((figures) => ({ name: `Profile ${figures.profile}`, ...figures })),
              ...waves.map((figures) => ({ name: `Wave ${figures.wave}`, ...figures })),
            ]}
            keyOf={({ name }) => name}
            columns={{
              Of: ({ name }) => name,
              ...FIGURE_COLUMNS,
              Utilisation: ({ utilisation }) => formatShare(utilisation),
            }}
          />
        )}
      </Loaded>
      <p className="muted small">
        An attempt waits from being ready until it has a lease. Utilisation is time under a lease, as a share
        of what the concurrency allowed.
      </p>
    </section>
  )
}

import { useEffect } from 'react'
import type { ChildFacts } from '../../shared/contracts/events.ts'
import type { FleetUsage } from '../../shared/contracts/lanes.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { formatCachedShare } from '../../shared/lifecycle/summarize.ts'
import { formatCost } from '../../shared/units/money.ts'
import { useGet } from '../client/queries.ts'
import { formatCount } from '../ui/format.ts'
import { Loaded } from '../ui/notices.tsx'

export function UsageCard({ childId, facts }: { childId: string; facts: ChildFacts }) {
  const isOver = isFinal(facts.state)
  const query = useGet<FleetUsage>(`/fleet/usage?childId=${childId}`, !isOver && 2000)
  const { refetch } = query
  useEffect(() => {
    if (isOver) void refetch()
  }, [isOver, refetch])
  return (
    <section className="card stack tight" aria-label="Usage">
      <h2>Usage</h2>
      <Loaded query={query}>
        {({ total, items }) => (
          <dl className="facts">
            <dt>Attempts</dt>
            <dd>{facts.attempt}</dd>
            <dt>Cost</dt>
            <dd>{formatCost(total)}</dd>
            <dt>Tokens</dt>
            <dd>
              {formatCount(total.raw.inputTokens)} in, {formatCount(total.raw.outputTokens)} out
            </dd>
            {total.cachedShare !== null && (
              <>
                <dt>From cache</dt>
                <dd>{formatCachedShare(total)} of input</dd>
              </>
            )}
            <dt>Requests</dt>
            <dd>
              {items.length === 0 && 0}
              {items.map(({ lane, usage, refused }) => (
                <p key={lane}>
                  {usage.requests} on {lane}
                  {refused > 0 && <span className="muted">, {refused} refused</span>}
                </p>
              ))}
            </dd>
          </dl>
        )}
      </Loaded>
    </section>
  )
}

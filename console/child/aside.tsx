import { Circle, CircleCheck, CircleDot, CircleSlash } from 'lucide-react'
import { useEffect } from 'react'
import { describeRefusedHosts } from '../../shared/contracts/computer-terms.ts'
import type { ChildFacts } from '../../shared/contracts/events.ts'
import type { FleetUsage } from '../../shared/contracts/lanes.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import type { ChildReceipt } from '../../shared/contracts/receipts.ts'
import { describeEvidence, formatCachedShare } from '../../shared/lifecycle/summarize.ts'
import { formatCost } from '../../shared/units/money.ts'
import { useGet } from '../client/request.ts'
import { InsideLink } from '../ui/controls.tsx'
import { formatCount, formatDuration } from '../ui/format.ts'
import { Loaded } from '../ui/notices.tsx'
import { Fact } from '../ui/table.tsx'
import type { PlanStep } from './story.ts'

const ICONS = new Map([
  ['completed', CircleCheck],
  ['in_progress', CircleDot],
  ['cancelled', CircleSlash],
])

export const Plan = ({ steps }: { steps: PlanStep[] }) => (
  <section className="card stack tight" aria-label="Plan">
    <h2>Plan</h2>
    <ol className="plan stack tight">
      {[...steps.entries()].map(([n, { content, status }]) => {
        const Icon = ICONS.get(status) ?? Circle
        return (
          <li
            key={n}
            data-tone={status === 'completed' ? 'good' : status === 'in_progress' ? 'active' : 'idle'}
          >
            <Icon className="toned" role="img" aria-label={status.replace('_', ' ')} /> {content}
          </li>
        )
      })}
    </ol>
    <p className="muted small">As the harness last stated it.</p>
  </section>
)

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
            <Fact name="Attempts">{facts.attempt}</Fact>
            <Fact name="Cost">{formatCost(total)}</Fact>
            <Fact name="Tokens">
              {formatCount(total.raw.inputTokens)} in, {formatCount(total.raw.outputTokens)} out
            </Fact>
            {total.cachedShare !== null && <Fact name="From cache">{formatCachedShare(total)} of input</Fact>}
            <Fact name="Requests">
              {items.length === 0 && 0}
              {items.map(({ lane, usage, refused }) => (
                <p key={lane}>
                  {usage.requests} on {lane}
                  {refused > 0 && <span className="muted">, {refused} refused</span>}
                </p>
              ))}
            </Fact>
          </dl>
        )}
      </Loaded>
    </section>
  )
}

/** What the planner decided and how each attempt ended. They change only when the child's state does. */
export function Decisions({ childId, facts }: { childId: string; facts: ChildFacts }) {
  const { data, refetch } = useGet<ChildReceipt>(`/chat/children/${childId}`)
  const moment = `${facts.state} ${facts.generation} ${facts.blockedBy?.resource}`
  useEffect(() => {
    if (moment) void refetch()
  }, [moment, refetch])
  if (!data) return null
  const { decisions, attempts, wave, parentId, evidence, models, heldBy, refusedHosts } = data
  return (
    <section className="card stack tight" aria-label="Decisions">
      <h2>Decisions</h2>
      <p className="muted small">
        Wave {wave}
        {parentId && (
          <>
            {' · '}
            <InsideLink to={`/child/${parentId}`}>the task that it works for</InsideLink>
          </>
        )}
      </p>
      {[...decisions.entries()].map(([n, { reason }]) => (
        <p key={n} className="small">
          {reason}
        </p>
      ))}
      {attempts.map(({ number, profile, accepted, error, waitedMs, ranMs }) => (
        <p key={number} className="muted small">
          Attempt {number} as {profile} waited {formatDuration(waitedMs)}
          {accepted !== null &&
            `, ran ${formatDuration(ranMs)}: ${error?.code.replaceAll('_', ' ') ?? 'accepted'}`}
        </p>
      ))}
      {refusedHosts.length > 0 && <p className="typed small">{describeRefusedHosts(refusedHosts)}</p>}
      {heldBy && <p className="small">The peer {heldBy.peer} holds it.</p>}
      {evidence && <p className="small">Its last result {describeEvidence(evidence)}.</p>}
      {models.map(({ requested, served }) => (
        <p key={`${requested} ${served}`} className="muted small">
          Asked for {requested}, served as {served ?? 'unknown'}
        </p>
      ))}
    </section>
  )
}

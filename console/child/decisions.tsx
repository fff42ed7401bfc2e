import { useEffect } from 'react'
import { Link } from 'wouter'
import { describeRefusedHosts } from '../../shared/contracts/computer-terms.ts'
import type { ChildFacts } from '../../shared/contracts/events.ts'
import type { ChildReceipt } from '../../shared/contracts/receipts.ts'
import { describeEvidence } from '../../shared/lifecycle/summarize.ts'
import { useGet } from '../client/queries.ts'
import { formatDuration } from '../ui/format.ts'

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
            <Link className="link" to={`/child/${parentId}`}>
              the task that it works for
            </Link>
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
          {accepted !== null && `, ran ${formatDuration(ranMs)}: ${error?.code ?? 'accepted'}`}
        </p>
      ))}
      {refusedHosts.length > 0 && <p className="typed small">{describeRefusedHosts(refusedHosts)}</p>}
      {heldBy && <p className="small">The peer {heldBy.peer} holds it.</p>}
      {evidence && <p className="small">Evidence: {describeEvidence(evidence)}</p>}
      {models.map(({ requested, served }) => (
        <p key={`${requested} ${served}`} className="muted small">
          Asked for {requested}, served as {served ?? 'unknown'}
        </p>
      ))}
    </section>
  )
}

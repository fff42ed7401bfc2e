import { Link } from 'wouter'
import type { PullRequestLink } from '../../shared/contracts/receipts.ts'
import { OutsideLink } from './markdown.tsx'
import { Badge } from './state.tsx'

const TONES = { open: 'active', merged: 'good', closed: 'idle' } as const

export const PullRequestFacts = ({
  link: { number, url, state, base, followUps, notice },
}: {
  link: PullRequestLink
}) => (
  <div className="stack tight">
    <div className="row wrap">
      <OutsideLink href={url}>#{number}</OutsideLink>
      <Badge tone={TONES[state]}>{state}</Badge>
      <span>
        into <code>{base}</code>
      </span>
      {followUps.map((id, n) => (
        <Link key={id} className="link" to={`/d/${id}`}>
          Follow-up {n + 1}
        </Link>
      ))}
    </div>
    {notice && (
      <p className="toned small" data-tone="warn">
        {notice}
      </p>
    )}
  </div>
)

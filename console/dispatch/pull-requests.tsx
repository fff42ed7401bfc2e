import { Link } from 'wouter'
import type { ChildOverview } from '../../shared/contracts/overview.ts'
import type { PullRequestLink } from '../../shared/contracts/receipts.ts'
import { InsideLink } from '../ui/controls.tsx'
import { OutsideLink } from '../ui/markdown.tsx'
import { Empty, Scroller } from '../ui/notices.tsx'
import { Badge } from '../ui/state.tsx'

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

export function PullRequests({ shown }: { shown: ChildOverview[] }) {
  const rows = shown.flatMap(({ publication, ...child }) =>
    publication?.pullRequest ? [{ ...child, link: publication.pullRequest }] : [],
  )
  if (rows.length === 0) {
    return (
      <Empty title="No pull requests">
        Accepted work gets one when its repository is on a configured forge.
      </Empty>
    )
  }
  return (
    <Scroller label="Pull requests" className="card">
      <table className="table pull-requests">
        <thead>
          <tr>
            <th>Child</th>
            <th>Issue</th>
            <th>Pull request</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ id, title, issue, link }) => (
            <tr key={id}>
              <td>
                <InsideLink to={`/child/${id}`}>{title}</InsideLink>
              </td>
              <td>{issue && <OutsideLink href={issue.url}>#{issue.number}</OutsideLink>}</td>
              <td>
                <PullRequestFacts link={link} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  )
}

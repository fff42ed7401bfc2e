import { Link } from 'wouter'
import type { ChildOverview } from '../../shared/contracts/overview.ts'
import type { PullRequestLink } from '../../shared/contracts/receipts.ts'
import { InsideLink } from '../ui/controls.tsx'
import { OutsideLink } from '../ui/markdown.tsx'
import { Empty, Problem, Scroller } from '../ui/notices.tsx'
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
  const refusals = new Set(
    shown.flatMap(
      ({ publication }) => (publication?.state !== 'published' && publication?.error?.message) || [],
    ),
  )
  if (rows.length === 0 && refusals.size === 0) {
    const hasBranches = shown.some(({ publication }) => publication?.state === 'published')
    return (
      <Empty title="No pull requests">
        {hasBranches
          ? 'Its repository is on no configured forge, so its work ends as branches.'
          : 'None of this work has been published.'}
      </Empty>
    )
  }
  const problems = [...refusals].slice(0, 5).map((message) => <Problem key={message} error={{ message }} />)
  if (rows.length === 0) return problems
  return (
    <>
      {problems}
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
    </>
  )
}

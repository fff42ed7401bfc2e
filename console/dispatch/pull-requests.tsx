import { Link } from 'wouter'
import type { ChildOverview } from '../../shared/contracts/overview.ts'
import { OutsideLink } from '../ui/markdown.tsx'
import { Empty, Scroller } from '../ui/notices.tsx'
import { PullRequestFacts } from '../ui/pull-request.tsx'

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
                <Link className="link" to={`/child/${id}`}>
                  {title}
                </Link>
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

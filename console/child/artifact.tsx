import type { ChildFacts } from '../../shared/contracts/events.ts'
import { describeCheck, describeFiles } from '../../shared/lifecycle/concerns.ts'
import { describeExit } from '../../shared/lifecycle/feedback.ts'
import { PullRequestFacts } from '../dispatch/pull-requests.tsx'
import { Fold, InsideLink } from '../ui/controls.tsx'
import { formatDuration, withoutAnsi } from '../ui/format.ts'
import { Markdown } from '../ui/markdown.tsx'
import { Concerns } from '../ui/notices.tsx'
import { Badge } from '../ui/state.tsx'
import { Fact } from '../ui/table.tsx'
import { Diff } from './diff.tsx'
import { Status, Terminal } from './tool.tsx'

const PUBLICATION_TONES = { pending: 'active', published: 'good', failed: 'bad' } as const

/** What a child has made: its result once it has been judged, and until then its last checkpoint. */
export function Artifact({ childId, facts }: { childId: string; facts: ChildFacts }) {
  const { state, blockedBy, result, publication, checkpoint } = facts
  if (!result && !checkpoint) return null
  const isReport =
    (state === 'completed' || blockedBy?.resource === 'acceptance') &&
    result &&
    !result.branch &&
    !result.files
  const pullRequest = publication?.pullRequest
  return (
    <section className="card stack" aria-label="Artifact">
      <h2>{result?.alreadyDone ? 'Already done' : result ? 'Result' : 'Changes at the last checkpoint'}</h2>
      <Concerns concerns={result?.concerns} />
      {result && (
        <dl className="facts">
          {result.files && <Fact name="Changes">{describeFiles(result.files)}</Fact>}
          {result.review && (
            <Fact name="Review">
              <InsideLink to={`/child/${result.review.childId}`}>
                {result.review.verdict.replace('_', ' ')}
              </InsideLink>
            </Fact>
          )}
          {result.branch && (
            <Fact name="Branch" className="row wrap">
              <code className="copyable">{result.branch}</code>
              {publication && <Badge tone={PUBLICATION_TONES[publication.state]}>{publication.state}</Badge>}
            </Fact>
          )}
          {pullRequest && (
            <Fact name="Pull request">
              <PullRequestFacts link={pullRequest} />
            </Fact>
          )}
          <Fact name="Commit">
            <code className="copyable">{result.commit.slice(0, 12)}</code>
          </Fact>
        </dl>
      )}
      {isReport && <Markdown>{withoutAnsi(result.summary)}</Markdown>}
      {[...(result?.validation.entries() ?? [])].map(([n, check]) => {
        const { command, exitCode, timedOut, durationMs, output } = check
        const end =
          result && exitCode === 0 && !timedOut
            ? describeCheck(check, result)
            : describeExit({ exitCode, timedOut })
        const heading = (
          <>
            <Status status={exitCode === 0 ? 'completed' : 'error'} />
            <code className="grow cut">{command}</code>
            <span className="muted small">
              {end} in {formatDuration(durationMs)}
            </span>
          </>
        )
        return (
          <Fold key={n} heading={heading} startsOpen={exitCode !== 0}>
            <Terminal label={`Output of ${command}`} text={output || '(no output)'} />
          </Fold>
        )
      })}
      {checkpoint && <Diff childId={childId} digest={checkpoint.digest} startsOpen={Boolean(result)} />}
    </section>
  )
}

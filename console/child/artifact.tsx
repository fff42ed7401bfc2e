import type { ChildFacts } from '../../shared/contracts/events.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { describeCheck, describeFiles } from '../../shared/lifecycle/concerns.ts'
import { describeExit } from '../../shared/lifecycle/feedback.ts'
import { ChangedFiles } from '../diff/changes.tsx'
import type { Comments } from '../diff/comments.ts'
import { PullRequestFacts } from '../dispatch/pull-requests.tsx'
import { Fold, InsideLink } from '../ui/controls.tsx'
import { formatDuration, withoutAnsi } from '../ui/format.ts'
import { Markdown } from '../ui/markdown.tsx'
import { Concerns } from '../ui/notices.tsx'
import { Badge } from '../ui/state.tsx'
import { Fact } from '../ui/table.tsx'
import { ReviewPlan } from './actions.tsx'
import { Status, Terminal } from './tool.tsx'

const PUBLICATION_TONES = { pending: 'active', published: 'good', failed: 'bad' } as const

/** What a child has made: its result once it has been judged, and until then its last checkpoint. */
export function Artifact({
  childId,
  facts,
  comments,
}: {
  childId: string
  facts: ChildFacts
  comments: Comments
}) {
  const { state, blockedBy, result, publication, checkpoint } = facts
  if (!result && !checkpoint) return null
  if (result?.plan) {
    return (
      <section className="card stack" aria-label="Artifact">
        <div className="row">
          <h2 className="grow">The plan is ready</h2>
          <ReviewPlan id={childId} />
        </div>
        <Markdown>{withoutAnsi(result.summary)}</Markdown>
      </section>
    )
  }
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
      {checkpoint && (
        <ChangedFiles
          childId={childId}
          version={checkpoint.digest}
          startsOpen={Boolean(result)}
          comments={isFinal(state) || blockedBy?.resource === 'acceptance' ? comments : undefined}
        />
      )}
    </section>
  )
}

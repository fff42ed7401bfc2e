import type { ChildFacts } from '../../shared/contracts/events.ts'
import { describeExit } from '../../shared/lifecycle/feedback.ts'
import { Fold } from '../ui/fold.tsx'
import { formatDuration, withoutAnsi } from '../ui/format.ts'
import { Markdown } from '../ui/markdown.tsx'
import { PullRequestFacts } from '../ui/pull-request.tsx'
import { Badge } from '../ui/state.tsx'
import { Diff } from './diff.tsx'
import { Terminal } from './terminal.tsx'
import { Status } from './tool.tsx'

const PUBLICATION_TONES = { pending: 'active', published: 'good', failed: 'bad' } as const

/** What a child has made: its result once it has been judged, and until then its last checkpoint. */
export function Artifact({
  childId,
  facts: { state, blockedBy, result, publication, checkpoint },
}: {
  childId: string
  facts: ChildFacts
}) {
  if (!result && !checkpoint) return null
  const isReport = (state === 'completed' || blockedBy?.resource === 'acceptance') && result && !result.branch
  const pullRequest = publication?.pullRequest
  return (
    <section className="card stack" aria-label="Artifact">
      <h2>{result?.alreadyDone ? 'Already done' : result ? 'Result' : 'Changes at the last checkpoint'}</h2>
      {result && (
        <dl className="facts">
          {result.branch && (
            <>
              <dt>Branch</dt>
              <dd className="row wrap">
                <code className="copyable">{result.branch}</code>
                {publication && (
                  <Badge tone={PUBLICATION_TONES[publication.state]}>{publication.state}</Badge>
                )}
              </dd>
            </>
          )}
          {pullRequest && (
            <>
              <dt>Pull request</dt>
              <dd>
                <PullRequestFacts link={pullRequest} />
              </dd>
            </>
          )}
          <dt>Commit</dt>
          <dd>
            <code className="copyable">{result.commit.slice(0, 12)}</code>
          </dd>
        </dl>
      )}
      {isReport && <Markdown>{withoutAnsi(result.summary)}</Markdown>}
      {[...(result?.validation.entries() ?? [])].map(
        ([n, { command, exitCode, timedOut, durationMs, output }]) => {
          const end = exitCode === 0 && !timedOut ? 'passed' : describeExit({ exitCode, timedOut })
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
        },
      )}
      {checkpoint && <Diff childId={childId} digest={checkpoint.digest} startsOpen={Boolean(result)} />}
    </section>
  )
}

import { Link } from 'wouter'
import { needsOperatorItself } from '../../shared/blockers.ts'
import type { Overview } from '../../shared/contracts/overview.ts'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { isFinal } from '../../shared/lifecycle.ts'
import { describeBacklog } from '../../shared/summarize.ts'
import { clip, count } from '../../shared/text.ts'
import { Notice } from '../ui/notices.tsx'
import { describeBlocker } from '../ui/state.tsx'

const WAITING_SHOWN = 5

export function Notices({ overview: { dispatch, children } }: { overview: Overview }) {
  const { resumedBy, followsUp } = dispatch
  const blocker = children.find(({ state }) => state === 'quota-blocked')?.blockedBy
  const waiting = children.filter(({ blockedBy }) => blockedBy && needsOperatorItself(blockedBy))
  const related = resumedBy ?? dispatch.resumes
  return (
    <>
      {blocker && (
        <Notice tone="warn">
          <strong>{count(dispatch.counts['quota-blocked'], 'child is', 'children are')} blocked</strong>
          <p>{describeBlocker(blocker)}</p>
        </Notice>
      )}
      {dispatch.pausedBy && !dispatch.backlog?.blockedBy && (
        <Notice tone="warn">
          <p className="typed">{dispatch.pausedBy.message}</p>
        </Notice>
      )}
      {waiting.length > 0 && (
        <Notice tone="warn">
          <strong>{count(waiting.length, 'child waits', 'children wait')} for you</strong>
          {waiting.slice(0, WAITING_SHOWN).map(({ id, taskId, blockedBy }) => (
            <p key={id}>
              <Link className="link" to={`/child/${id}`}>
                {taskId}
              </Link>
              : {clip(blockedBy?.message ?? '', 300)}
            </p>
          ))}
        </Notice>
      )}
      {dispatch.cancelMode && !isFinal(dispatch.state) && (
        <Notice tone="idle">
          {dispatch.cancelMode === 'drain'
            ? 'Draining: running children finish, and no more start.'
            : 'Cancelling: running children are saving their work.'}
        </Notice>
      )}
      <BacklogNotice dispatch={dispatch} />
      {followsUp && (
        <Notice tone="idle">
          <p>
            This follows up on the pull request of{' '}
            <Link className="link" to={`/child/${followsUp}`}>
              an earlier child
            </Link>
            , whose spend counts against the same ceiling.
          </p>
        </Notice>
      )}
      {related && (
        <Notice tone="idle">
          <p>
            {resumedBy ? 'Its unfinished children went on in ' : 'This continues '}
            <Link className="link" to={`/d/${related}`}>
              {resumedBy ? 'a later dispatch' : 'an earlier dispatch'}
            </Link>
            {resumedBy ? '.' : ', whose spend counts against the same ceiling.'}
          </p>
        </Notice>
      )}
    </>
  )
}

function BacklogNotice({ dispatch }: { dispatch: DispatchReceipt }) {
  const { backlog, stuckClaims } = dispatch
  const lines = describeBacklog(dispatch)
  if (lines.length === 0) return null
  return (
    <Notice tone={backlog?.error ? 'bad' : backlog?.blockedBy || stuckClaims.length > 0 ? 'warn' : 'idle'}>
      <p className="typed">{lines.join('\n')}</p>
      {Boolean(backlog?.drafted?.proposals) && (
        <Link className="link" to="/goals">
          See the proposals
        </Link>
      )}
    </Notice>
  )
}

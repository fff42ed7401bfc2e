import type { Overview } from '../../shared/contracts/overview.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { needsOperatorItself } from '../../shared/lifecycle/blockers.ts'
import { describeBacklog, listKin } from '../../shared/lifecycle/summarize.ts'
import { clip, count } from '../../shared/text/text.ts'
import { InsideLink } from '../ui/controls.tsx'
import { Notice } from '../ui/notices.tsx'
import { describeBlocker } from '../ui/state.tsx'

const WAITING_SHOWN = 5

export function Notices({ overview: { dispatch, children } }: { overview: Overview }) {
  const blocker = children.find(({ state }) => state === 'quota-blocked')?.blockedBy
  const waiting = children.filter(({ blockedBy }) => blockedBy && needsOperatorItself(blockedBy))
  const kin = listKin(dispatch)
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
              <InsideLink to={`/child/${id}`}>{taskId}</InsideLink>: {clip(blockedBy?.message ?? '', 300)}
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
      {kin.length > 0 && (
        <Notice tone="idle">
          {kin.map(({ words, dispatchId }) => (
            <p key={dispatchId}>
              {words}{' '}
              <InsideLink to={`/d/${dispatchId}`}>
                {dispatchId === dispatch.origin?.dispatchId ? 'an earlier dispatch' : 'a later dispatch'}
              </InsideLink>
              , whose spend counts against the same ceiling.
            </p>
          ))}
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
      {Boolean(backlog?.drafted?.proposals) && <InsideLink to="/goals">See the proposals</InsideLink>}
    </Notice>
  )
}

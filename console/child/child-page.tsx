import { Link } from 'wouter'
import './child.css'
import { CircleStop } from 'lucide-react'
import { useState } from 'react'
import type { ChildFacts } from '../../shared/contracts/events.ts'
import type { TaskView } from '../../shared/contracts/overview.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import type { ChildReceipt } from '../../shared/contracts/receipts.ts'
import { useGet } from '../client/queries.ts'
import { get, send } from '../client/request.ts'
import { useLive } from '../client/use-live.ts'
import { Page } from '../shell/page.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { MessageBox } from '../ui/message-box.tsx'
import { Loaded, Notice, Problem } from '../ui/notices.tsx'
import { describeBlocker, StateBadge } from '../ui/state.tsx'
import { Activity } from './activity.tsx'
import { Approval } from './approval.tsx'
import { Artifact } from './artifact.tsx'
import { Decisions } from './decisions.tsx'
import { Plan } from './plan.tsx'
import { Retry } from './retry.tsx'
import { applyToStory, type Story } from './story.ts'
import { Task } from './task.tsx'
import { UsageCard } from './usage-card.tsx'

export function ChildPage({ id }: { id: string }) {
  const path = `/chat/children/${id}`
  const load = async (signal: AbortSignal): Promise<Story> => {
    return {
      child: await get<ChildReceipt>(path, signal),
      facts: undefined,
      plan: undefined,
      entries: [],
      runningSince: undefined,
      lastEventId: 0,
    }
  }
  const query = useLive(`${path}/events`, load, applyToStory)
  const [isCancelling, setCancelling] = useState(false)
  const { child, facts } = query.data ?? {}
  const cancel = facts && !isFinal(facts.state) && (
    <button type="button" className="button danger" onClick={() => setCancelling(true)}>
      <CircleStop /> Cancel
    </button>
  )
  return (
    <Page
      title={child?.title ?? 'Child'}
      parent={child && { title: 'Dispatch', to: `/d/${child.dispatchId}` }}
      status={facts && <StateBadge state={facts.phase} />}
      actions={
        child &&
        facts && (
          <>
            {child.continues && (
              <Link className="button" to={`/child/${child.continues}`}>
                Open its original
              </Link>
            )}
            <Approval key={facts.attempt} path={path} facts={facts} />
            {cancel || <Retry path={path} child={child} />}
          </>
        )
      }
    >
      <Loaded query={query}>{(story) => story.facts && <Body story={story} facts={story.facts} />}</Loaded>
      {isCancelling && (
        <Dialog
          title="Cancel this child?"
          action="Cancel it"
          onClose={() => setCancelling(false)}
          onSubmit={() => send('POST', `${path}/cancel`)}
        >
          <p>It saves its work and stops. Children that depend on it fail, and the others go on.</p>
        </Dialog>
      )}
    </Page>
  )
}

function Body({ story, facts }: { story: Story; facts: ChildFacts }) {
  const { child, plan } = story
  const path = `/chat/children/${child.id}`
  const task = useGet<TaskView>(`${path}/task`)
  const { state, blockedBy, error } = facts
  const isAsking = blockedBy?.code === 'needs_input'
  return (
    <>
      {isAsking && (
        <Notice tone="warn">
          <strong>It has a question</strong>
          <p className="typed">{blockedBy.message}</p>
        </Notice>
      )}
      {isAsking && (
        <MessageBox
          name={`answer ${child.id}`}
          label="Your answer"
          onSend={(answer) => send('POST', `${path}/answer`, answer)}
        />
      )}
      {blockedBy && !isAsking && (
        <Notice tone={state === 'quota-blocked' ? 'warn' : 'idle'}>
          <p>{describeBlocker(blockedBy)}</p>
          <code className="muted">{[blockedBy.code, blockedBy.resource].filter(Boolean).join(' · ')}</code>
        </Notice>
      )}
      <Problem error={error ?? facts.publication?.error} />
      <div className="child">
        <div className="story">
          <Loaded query={task}>{(task) => <Task child={child} task={task} />}</Loaded>
          <Artifact childId={child.id} facts={facts} />
          <Activity story={story} state={state} />
          {task.data?.isSteerable && !isAsking && (
            <MessageBox
              name={child.id}
              label="Steer the harness"
              isClosed={isFinal(state)}
              beside={isFinal(state) ? 'The child has ended.' : 'It reads this with its next model request.'}
              onSend={(message) => send('POST', `${path}/messages`, message)}
            />
          )}
        </div>
        <aside className="stack" aria-label="Plan and usage">
          {plan && <Plan steps={plan} />}
          <UsageCard childId={child.id} facts={facts} />
          <Decisions childId={child.id} facts={facts} />
        </aside>
      </div>
    </>
  )
}

import { Link, useLocation } from 'wouter'
import { Button } from '../ui/controls.tsx'
import { LandButton, Landings } from '../ui/landing.tsx'
import './child.css'
import { CircleStop } from 'lucide-react'
import { useState } from 'react'
import type { ChildFacts } from '../../shared/contracts/events.ts'
import type { TaskView } from '../../shared/contracts/overview.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import type { ChildReceipt } from '../../shared/contracts/receipts.ts'
import { get, send, useGet } from '../client/request.ts'
import { useLive } from '../client/use-live.ts'
import { type Comments, useComments } from '../diff/comments.ts'
import { Page } from '../shell/shell.tsx'
import { Choices } from '../ui/choices.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { OutsideLink } from '../ui/markdown.tsx'
import { MessageBox } from '../ui/message-box.tsx'
import { Loaded, Notice, Problem, Scroller } from '../ui/notices.tsx'
import { describeBlocker, StateBadge } from '../ui/state.tsx'
import { AnswerBox, listApprovals, toRetry } from './actions.tsx'
import { Activity } from './activity.tsx'
import { Artifact } from './artifact.tsx'
import { Decisions, Plan, UsageCard } from './aside.tsx'
import { applyToStory, type Story } from './story.ts'

export function ChildPage({ id }: { id: string }) {
  const path = `/chat/children/${id}`
  const load = async (signal: AbortSignal): Promise<Story> => ({
    child: await get<ChildReceipt>(path, signal),
    entries: [],
    lastEventId: 0,
  })
  const query = useLive(`${path}/events`, load, applyToStory)
  const [isCancelling, setCancelling] = useState(false)
  const { child, facts } = query.data ?? {}
  const [, navigate] = useLocation()
  const comments = useComments(id, facts?.result?.commit)
  const subject = child && facts && { ...facts, id, title: child.title, comments }
  const cancel = facts && !isFinal(facts.state) && (
    <Button kind="danger" onClick={() => setCancelling(true)}>
      <CircleStop /> Cancel
    </Button>
  )
  return (
    <Page
      title={child?.title ?? 'Child'}
      parent={child && { title: 'Dispatch', to: `/d/${child.dispatchId}` }}
      status={facts && <StateBadge state={facts.phase} />}
      actions={
        child &&
        subject && (
          <>
            {child.continues && (
              <Link className="button" to={`/child/${child.continues}`}>
                Open its original
              </Link>
            )}
            <Choices key={subject.attempt} choices={listApprovals(subject)} />
            {subject.publication?.state === 'published' && child.landing?.state !== 'landed' && (
              <LandButton path={path} watched={`${path}/landing`}>
                It lands whatever its concerns, after the work that it builds on.
              </LandButton>
            )}
            {cancel ||
              // A sub-task is retried through its parent, and a child that was continued through its continuation.
              (child.continuedBy || child.parentId ? (
                <Link className="button" to={`/child/${child.continuedBy ?? child.parentId}`}>
                  {child.continuedBy ? 'Open its continuation' : 'Open its parent'}
                </Link>
              ) : (
                <Choices
                  choices={[
                    toRetry(
                      subject,
                      subject.state === 'completed' && subject.publication?.state !== 'failed',
                      (made) => navigate(`/d/${made.id}`),
                    ),
                  ]}
                />
              ))}
          </>
        )
      }
    >
      <Loaded query={query}>
        {(story) => story.facts && <Body story={story} facts={story.facts} comments={comments} />}
      </Loaded>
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

function Body({ story, facts, comments }: { story: Story; facts: ChildFacts; comments: Comments }) {
  const { child, plan } = story
  const path = `/chat/children/${child.id}`
  const task = useGet<TaskView>(`${path}/task`)
  const { state, blockedBy, error } = facts
  const isOver = isFinal(state) || facts.phase === 'needs-acceptance' || facts.phase === 'needs-review'
  const isAsking = blockedBy?.code === 'needs_input'
  return (
    <>
      {isAsking && (
        <Notice tone="warn">
          <strong>It has a question</strong>
          <p className="typed">{blockedBy.message}</p>
        </Notice>
      )}
      {isAsking && <AnswerBox id={child.id} question={blockedBy.message} />}
      {blockedBy && !isAsking && (
        <Notice tone={state === 'quota-blocked' ? 'warn' : 'idle'}>
          <p>{describeBlocker(blockedBy)}</p>
        </Notice>
      )}
      <Problem error={error ?? facts.publication?.error} />
      {facts.publication && <Landings path={`${path}/landing`} />}
      <div className="child">
        <div className="story">
          <Loaded query={task}>{(task) => <Task child={child} task={task} />}</Loaded>
          <Artifact childId={child.id} facts={facts} comments={comments} />
          <Activity story={story} state={state} />
          {task.data?.isSteerable && !isAsking && (
            <MessageBox
              name={child.id}
              label="Steer the harness"
              isClosed={isOver}
              beside={isOver ? 'Its harness has finished.' : 'It reads this with its next model request.'}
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

export function Task({ child: { taskId, issue }, task }: { child: Story['child']; task: TaskView }) {
  const { prompt, profile, dependsOn, validate } = task
  return (
    <section className="card stack tight" aria-label="Task">
      <div className="row">
        <h2>Task</h2>
        {issue && <OutsideLink href={issue.url}>Issue #{issue.number}</OutsideLink>}
        <code className="task-id cut muted">
          {taskId} · {profile}
        </code>
      </div>
      <Scroller label="Prompt" className="prompt typed">
        {prompt}
      </Scroller>
      {dependsOn.length > 0 && <p className="muted small">After {dependsOn.join(', ')}</p>}
      {validate.length > 0 && (
        <p className="muted small">
          Must pass <code>{validate.join(' · ')}</code>
        </p>
      )}
    </section>
  )
}

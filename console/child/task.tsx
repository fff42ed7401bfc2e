import type { TaskView } from '../../shared/contracts/overview.ts'
import type { ChildReceipt } from '../../shared/contracts/receipts.ts'
import { OutsideLink } from '../ui/markdown.tsx'
import { Scroller } from '../ui/notices.tsx'

export function Task({
  child: { taskId, issue },
  task: { prompt, profile, dependsOn, validate },
}: {
  child: Pick<ChildReceipt, 'taskId' | 'issue'>
  task: TaskView
}) {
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

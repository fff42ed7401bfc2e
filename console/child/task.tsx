import type { TaskView } from '../../shared/contracts/overview.ts'
import { Scroller } from '../ui/notices.tsx'

export function Task({
  taskId,
  task: { prompt, profile, dependsOn, validate },
}: {
  taskId: string
  task: TaskView
}) {
  return (
    <section className="card stack tight" aria-label="Task">
      <div className="row">
        <h2>Task</h2>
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

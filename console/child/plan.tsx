import { Circle, CircleCheck, CircleDot, CircleSlash } from 'lucide-react'
import type { PlanStep } from './story.ts'

const ICONS = new Map([
  ['completed', CircleCheck],
  ['in_progress', CircleDot],
  ['cancelled', CircleSlash],
])

export const Plan = ({ steps }: { steps: PlanStep[] }) => (
  <section className="card stack tight" aria-label="Plan">
    <h2>Plan</h2>
    <ol className="plan stack tight">
      {[...steps.entries()].map(([n, { content, status }]) => {
        const Icon = ICONS.get(status) ?? Circle
        return (
          <li
            key={n}
            data-tone={status === 'completed' ? 'good' : status === 'in_progress' ? 'active' : 'idle'}
          >
            <Icon className="toned" role="img" aria-label={status.replace('_', ' ')} /> {content}
          </li>
        )
      })}
    </ol>
    <p className="muted small">As the harness last stated it.</p>
  </section>
)

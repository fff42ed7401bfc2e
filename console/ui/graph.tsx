import { useState } from 'react'
import { Link } from 'wouter'
import './graph.css'
import type { Phase } from '../../shared/contracts/phases.ts'
import { orderTasks } from '../../shared/planning/task-graph.ts'
import { count } from '../../shared/text/text.ts'
import { Empty, Scroller } from './notices.tsx'
import { StateBadge } from './state.tsx'

const NODE = { width: 168, height: 52 }
const STEP = { x: NODE.width + 56, y: NODE.height + 12 }

/** One that is only planned has no child. */
interface Task {
  taskId: string
  title: string
  dependsOn: string[]
  id?: string
  phase?: Phase
}

/** Tasks that depend on one another, a wave to a column. */
function layOut(all: Task[]) {
  const present = new Set(all.map(({ taskId }) => taskId))
  const tasks = all.map(({ taskId, dependsOn }) => ({
    id: taskId,
    dependsOn: dependsOn.filter((id) => present.has(id)),
  }))
  const needed = new Set(tasks.flatMap(({ dependsOn }) => dependsOn))
  const waves = orderTasks(tasks.filter(({ id, dependsOn }) => needed.has(id) || dependsOn.length > 0))

  // A task with nothing before it stands just left of the first that needs it, so its line passes behind no other.
  const columnOf = new Map(
    waves.flatMap((wave, column) => wave.map(({ id }): [string, number] => [id, column])),
  )
  const firstUse = new Map<string, number>()
  for (const { id, dependsOn } of waves.flat()) {
    for (const needs of dependsOn) firstUse.set(needs, firstUse.get(needs) ?? columnOf.get(id) ?? 1)
  }
  const roots = waves[0]?.splice(0) ?? []
  for (const root of roots) waves[(firstUse.get(root.id) ?? 1) - 1]?.push(root)

  const places = new Map<string, { x: number; y: number }>()
  for (const [column, wave] of waves.entries()) {
    // Each task stands level with those that it depends on, as far as its neighbours leave room.
    const level = (ids: string[]) => ids.reduce((sum, id) => sum + (places.get(id)?.y ?? 0) / ids.length, 0)
    const rank = (ids: string[]) => (ids.length > 0 ? level(ids) : Number.MAX_SAFE_INTEGER)
    let free = 0
    for (const { id, dependsOn } of wave.toSorted((a, b) => rank(a.dependsOn) - rank(b.dependsOn))) {
      const y = Math.max(free, level(dependsOn))
      places.set(id, { x: column * STEP.x, y })
      free = y + STEP.y
    }
  }
  const edges = tasks.flatMap(({ id, dependsOn }) =>
    dependsOn.flatMap((needs) => {
      const [from, to] = [places.get(needs), places.get(id)]
      if (!from || !to) return []
      const [x, y, toY] = [from.x + NODE.width, from.y + NODE.height / 2, to.y + NODE.height / 2]
      return { needs, id, path: `M${x} ${y}C${x + 32} ${y} ${to.x - 32} ${toY} ${to.x} ${toY}` }
    }),
  )
  const height = [...places.values()].reduce((height, { y }) => Math.max(height, y + NODE.height), 0)
  return { places, edges, size: { width: (waves.length - 1) * STEP.x + NODE.width, height } }
}

export function Graph({ all }: { all: Task[] }) {
  const [{ places, edges, size }] = useState(() => layOut(all))
  const [chosen, choose] = useState<string>()
  if (places.size === 0) {
    return <Empty title="No task depends on another">Each starts as soon as there is room.</Empty>
  }
  return (
    <>
      <Scroller label="Dependency graph" className="graph card">
        <div style={size}>
          <svg {...size} aria-hidden="true">
            {edges.map(({ needs, id, path }) => (
              <path key={`${needs}\n${id}`} d={path} data-chosen={chosen === id || chosen === needs} />
            ))}
          </svg>
          {all.map(({ id, taskId, title, phase, dependsOn }) => {
            const place = places.get(taskId)
            const onChosen = () => choose(taskId)
            if (!place) return null
            const box = {
              className: 'card',
              title,
              style: { ...NODE, left: place.x, top: place.y },
              onPointerEnter: onChosen,
            }
            const words = (
              <>
                <strong className="cut">{taskId}</strong>
                {phase ? <StateBadge state={phase} /> : <span className="cut muted">{title}</span>}
                {dependsOn.length > 0 && <span className="unseen">after {dependsOn.join(', ')}</span>}
              </>
            )
            return id ? (
              <Link key={id} to={`/child/${id}`} onFocus={onChosen} {...box}>
                {words}
              </Link>
            ) : (
              <div key={taskId} {...box}>
                {words}
              </div>
            )
          })}
        </div>
      </Scroller>
      {places.size < all.length && (
        <p className="muted small">
          Not drawn: {count(all.length - places.size, 'task')} with no link to another.
        </p>
      )}
    </>
  )
}

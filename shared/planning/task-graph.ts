import { suggest } from '../contracts/parse.ts'
import { type FieldError, invalidFields } from '../errors/errors.ts'

interface Node {
  id: string
  dependsOn: readonly string[]
}

const SUGGESTIONS = 10

/**
 * Groups tasks into waves: each depends only on tasks of earlier waves.
 * Throws for a duplicate id, an unknown dependency or a cycle.
 */
export function orderTasks<T extends Node>(tasks: readonly T[]): T[][] {
  const problems = findBadReferences(tasks)
  if (problems.length > 0) throw invalidFields('invalid_request', problems)

  const unmet = new Map(tasks.map((task) => [task.id, new Set(task.dependsOn)]))
  const dependants = new Map(tasks.map((task): [string, T[]] => [task.id, []]))
  for (const task of tasks) for (const id of new Set(task.dependsOn)) dependants.get(id)?.push(task)

  const waves: T[][] = []
  for (let wave = tasks.filter((task) => task.dependsOn.length === 0); wave.length > 0; ) {
    waves.push(wave)
    wave = wave.flatMap((done) => {
      unmet.delete(done.id)
      return (dependants.get(done.id) ?? []).filter(({ id }) => {
        const left = unmet.get(id)
        return left?.delete(done.id) && left.size === 0
      })
    })
  }
  if (unmet.size === 0) return waves

  const cycle = findCycle(unmet)
  const field = `tasks[${tasks.findIndex((task) => task.id === cycle[0])}].dependsOn`
  throw invalidFields('invalid_request', [{ field, message: `forms a cycle: ${cycle.join(' → ')}` }])
}

function findBadReferences(tasks: readonly Node[]): FieldError[] {
  const problems: FieldError[] = []
  const positions = new Map<string, number>()
  for (const [index, { id }] of tasks.entries()) {
    const first = positions.get(id)
    if (first === undefined) positions.set(id, index)
    else {
      problems.push({ field: `tasks[${index}].id`, message: `"${id}" is a duplicate of tasks[${first}].id` })
    }
  }
  for (const [index, task] of tasks.entries()) {
    for (const id of task.dependsOn.filter((id) => !positions.has(id))) {
      const hint = problems.length < SUGGESTIONS ? suggest(id, [...positions.keys()]) : ''
      problems.push({ field: `tasks[${index}].dependsOn`, message: `there is no task "${id}"${hint}` })
    }
  }
  return problems
}

/** Every task that is left waits for another that is left, so any walk among them comes round. */
function findCycle(unmet: ReadonlyMap<string, ReadonlySet<string>>): string[] {
  const path = new Set<string>()
  let [id] = unmet.keys()
  while (id !== undefined && !path.has(id)) {
    path.add(id)
    ;[id] = unmet.get(id) ?? []
  }
  const walk = [...path]
  return id === undefined ? walk : [...walk.slice(walk.indexOf(id)), id]
}

export interface Rank {
  /** Its depth in the graph, from 1. */
  wave: number
  /** How many tasks the longest chain has that begins with it. */
  chain: number
}

export function rankTasks(tasks: readonly Node[]): Map<string, Rank> {
  const waves = orderTasks(tasks)
  const ranks = new Map(
    waves.flatMap((wave, index) => wave.map(({ id }): [string, Rank] => [id, { wave: index + 1, chain: 1 }])),
  )
  for (const { id, dependsOn } of waves.flat().reverse()) {
    const chain = 1 + (ranks.get(id)?.chain ?? 1)
    for (const needed of dependsOn) {
      const rank = ranks.get(needed)
      if (rank) rank.chain = Math.max(rank.chain, chain)
    }
  }
  return ranks
}

/** `wanted`, or the like of it if that is taken. It is taken afterwards. */
export function takeId(wanted: string, taken: Set<string>): string {
  let id = wanted
  for (let n = 2; taken.has(id); n++) id = `${wanted}-${n}`
  taken.add(id)
  return id
}

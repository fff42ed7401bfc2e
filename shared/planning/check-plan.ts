import { stringify } from 'yaml'
import type { DraftedPlan } from '../contracts/delegation.ts'
import { Scopes } from '../contracts/scopes.ts'
import type { FieldError } from '../errors/errors.ts'
import { orderTasks } from './task-graph.ts'

export const PLANNER_ROLE = `Do not do this work. Read the repository, and cut the work into tasks for other agents, who each work alone, at the same time, on a copy of it. A person will look the plan over first.

- Make each task small enough for one pull request, and complete by itself: with its tests, and with validation passing.
- Cut for width. Let a task depend on another only if it needs that one's code, and settle shared names and interfaces in the context instead.
- Tasks that can run at the same time may not change the same files. Give what they share to one task.
- Name real files and commands, which you have seen.

Hand the plan in with the plan tool, and then end with a few sentences on how you cut it and what you are unsure of.`

/** What is wrong with a plan, whose repository has `paths`. It throws at a bad id or a cycle. */
export function* findPlanFaults({ tasks }: DraftedPlan, paths: ReadonlySet<string>): Iterable<FieldError> {
  const scopes = new Map(tasks.map(({ id, writeScopes }) => [id, new Scopes(writeScopes)]))
  const before = new Map<string, Set<string>>()
  for (const { id, dependsOn } of orderTasks(tasks).flat())
    before.set(id, new Set(dependsOn.flatMap((other) => [other, ...(before.get(other) ?? [])])))

  for (const [n, { id, files }] of tasks.entries()) {
    const earlier = [...(before.get(id) ?? [])]
    for (const path of files.map((file) => file.replace(/:[\d-]+$/, '').replace(/^\.\/|\/$/g, ''))) {
      if (!paths.has(path) && !earlier.some((other) => scopes.get(other)?.has(path)))
        yield {
          field: `tasks[${n}].files`,
          message: `${path} is not there to be read, and no task before it makes it`,
        }
    }
    for (const other of tasks.slice(0, n)) {
      const isOrdered = earlier.includes(other.id) || before.get(other.id)?.has(id)
      if (!isOrdered && scopes.get(id)?.mayOverlap(new Scopes(other.writeScopes))) {
        const message = `may overlap those of "${other.id}"; narrow them, or let one depend on the other`
        yield { field: `tasks[${n}].writeScopes`, message }
      }
    }
  }
}

/** A task's own commands replace the `usual` ones, so those are written out before them. */
export const toTaskFile = ({ context, tasks }: DraftedPlan, usual: readonly string[]): string =>
  stringify(
    {
      context,
      ...(usual.length > 0 && { validate: usual }),
      tasks: tasks.map(({ validate = [], ...task }) => {
        const own = validate.filter((command) => !usual.includes(command))
        const all = { ...task, validate: own.length > 0 ? [...usual, ...own] : [] }
        return Object.fromEntries(Object.entries(all).filter(([, value]) => value?.length))
      }),
    },
    { lineWidth: 0, aliasDuplicateObjects: false },
  )

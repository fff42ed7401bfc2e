import type { Config } from '../config/schema.ts'
import { MAX_TASKS } from '../contracts/dispatch-request.ts'
import { type FieldError, invalidFields } from '../errors/errors.ts'
import { budgetOf, fitTask } from './context-budget.ts'
import { type Plan, wavesOf } from './plan.ts'

/** Gives the bytes of each entry of tasks' `files`. */
export type Measure = (files: string[]) => Promise<ReadonlyMap<string, number>>

/** The plan with each task inside its context budget. It throws for one that cannot be. */
export async function fitPlan(plan: Plan, config: Config, measure: Measure): Promise<Plan> {
  const limited = plan.tasks.filter(
    (task) => task.files.length > 0 && Number.isFinite(budgetOf(config, task)),
  )
  const sizes =
    limited.length > 0 ? await measure([...new Set(limited.flatMap(({ files }) => files))]) : undefined
  const taken = new Set(plan.tasks.map(({ id }) => id))
  const decisions = [...plan.decisions]
  const problems: FieldError[] = []
  const parts: Plan['tasks'] = []
  const wholes = plan.tasks.map((task, index) => {
    const fit = fitTask(
      task,
      budgetOf(config, { ...task, model: plan.model }),
      (file) => sizes?.get(file) ?? 0,
      taken,
      plan.contextBytes,
    )
    if (fit.kind === 'refused') problems.push({ field: `tasks[${index}]`, message: fit.message })
    if (fit.kind !== 'split') return task
    decisions.push({ taskId: task.id, ...fit.decision })
    parts.push(...fit.parts)
    return fit.whole
  })
  if (parts.length > MAX_TASKS)
    problems.push({
      field: 'tasks',
      message: `would be split into ${parts.length} parts, and ${MAX_TASKS} is the most`,
    })
  if (problems.length > 0) throw invalidFields('task_too_large', problems)
  const tasks = [...wholes, ...parts]
  return parts.length === 0 ? plan : { ...plan, tasks, waves: wavesOf(tasks), decisions }
}

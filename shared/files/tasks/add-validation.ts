import { isRecord } from '../tidy.ts'

/** A task's own commands replace its file's, but must not replace those that a flag or a form asks for. */
export function addValidation(
  request: Record<string, unknown>,
  validate: readonly string[] | undefined,
): Record<string, unknown> {
  if (!validate) return request
  const add = (task: unknown) =>
    isRecord(task) && Array.isArray(task.validate)
      ? { ...task, validate: [...new Set([...task.validate, ...validate])] }
      : task
  return { ...request, validate, ...(Array.isArray(request.tasks) && { tasks: request.tasks.map(add) }) }
}

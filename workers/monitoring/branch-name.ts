const SLUG_LENGTH = 48

/** Valid whatever the task is called, unique by its position, and the same each time that it is asked for. */
export function branchName(
  dispatchId: string,
  position: number,
  task: { id: string; title: string },
): string {
  const words = task.id === `task-${position + 1}` ? task.title : task.id
  const slug = words
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, SLUG_LENGTH)
    .replace(/^-|-$/g, '')
  return `oxfleet/${dispatchId.slice(0, 8)}/${position + 1}-${slug || 'task'}`
}

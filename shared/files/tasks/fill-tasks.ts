import { clip, count, oneLine } from '../../text/text.ts'
import { bare } from '../spelling.ts'
import { isRecord } from '../tidy.ts'

const PRIORITIES = new Map(
  Object.entries({
    2: ['highest', 'urgent', 'blocker', 'critical', 'p0'],
    1: ['high', 'major', 'p1'],
    0: ['medium', 'normal', 'nopriority', 'none', 'p2'],
    [-1]: ['low', 'minor', 'p3'],
    [-2]: ['lowest', 'trivial', 'p4'],
  }).flatMap(([priority, words]) => words.map((word) => [word, priority])),
)

const hasOnlyTitle = (task: unknown): boolean =>
  isRecord(task) && 'title' in task && (task.prompt ?? '') === ''

/** In every format, a priority may be a word, and a title stands for a prompt that is missing. */
export function fillTasks(tasks: readonly unknown[]): { tasks: unknown[]; notes: string[] } {
  const bareTitles = tasks.filter(hasOnlyTitle).length
  return {
    tasks: tasks.map((task) => {
      if (typeof task === 'string')
        throw new Error(`has a task that is only text; write it as "- prompt: ${clip(oneLine(task), 40)}"`)
      if (!isRecord(task)) return task
      const priority = typeof task.priority === 'string' ? PRIORITIES.get(bare(task.priority)) : undefined
      return {
        ...task,
        ...(hasOnlyTitle(task) && { prompt: task.title }),
        ...(priority !== undefined && { priority: Number(priority) }),
      }
    }),
    notes:
      bareTitles > 0 ? [`The title is the prompt of ${count(bareTitles, 'task')} with no description.`] : [],
  }
}

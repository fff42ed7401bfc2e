import { dispatchRequest } from '../../contracts/dispatch-request.ts'
import { clip, count, oneLine } from '../../text/text.ts'
import { bare } from '../spelling.ts'
import { isRecord, tidy } from '../tidy.ts'
import { readNamedColumns } from './columns.ts'
import { readAnyFormat } from './read-any-format.ts'
import type { TaskReading } from './task-reading.ts'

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
function fillTasks(tasks: readonly unknown[]): { tasks: unknown[]; notes: string[] } {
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

const LAX_SCRIPT =
  'A command of several lines fails only if its last one does. To stop at any failure, begin it with "set -e".'
const isLaxScript = (command: unknown): boolean =>
  typeof command === 'string' && /[^\\&|\s]\s*\n\s*\S/.test(command) && !/^\s*set -\w*e/m.test(command)

/** Reads a task file in any of its formats, or text that was typed, which has no name. It throws what is wrong with it. */
export function readTasks(text: string, fileName?: string, columns = ''): TaskReading {
  const reading = readAnyFormat(text, fileName, readNamedColumns(columns))
  const data = tidy(dispatchRequest, reading.data)
  if (!isRecord(data)) return reading
  if (!Array.isArray(data.tasks)) return { ...reading, data }
  const { tasks, notes } = fillTasks(resolveTitles(data.tasks))
  const hasLaxScript = [data, ...tasks].some(
    (one) => isRecord(one) && [one.setup, one.validate].flat().some(isLaxScript),
  )
  return {
    ...reading,
    data: { ...data, tasks },
    notes: [...reading.notes, ...notes, ...(hasLaxScript ? [LAX_SCRIPT] : [])],
  }
}

/** A blocker that is no task's id may be the title of one. */
function resolveTitles(tasks: readonly unknown[]): unknown[] {
  const fold = (title: unknown) => oneLine(String(title)).toLowerCase()
  const idOf = (task: unknown, n: number) => String((isRecord(task) && task.id) || `task-${n + 1}`)
  const ids = new Set(tasks.map(idOf))
  const titled = new Map<string, string[]>()
  for (const [n, task] of tasks.entries()) {
    const title = isRecord(task) ? (task.title ?? task.prompt) : undefined
    if (typeof title === 'string' && title.length <= 300)
      titled.set(fold(title), [...(titled.get(fold(title)) ?? []), idOf(task, n)])
  }
  function resolve(name: unknown): unknown {
    const [id = name, other] = typeof name !== 'string' || ids.has(name) ? [] : (titled.get(fold(name)) ?? [])
    if (other)
      throw new Error(`has several tasks called "${clip(String(name), 60)}"; name the blocker by its id`)
    return id
  }
  return tasks.map((task) =>
    isRecord(task) && Array.isArray(task.dependsOn)
      ? { ...task, dependsOn: task.dependsOn.map(resolve) }
      : task,
  )
}

import { dispatchRequest } from '../../contracts/dispatch-request.ts'
import { clip, count, oneLine } from '../../text/text.ts'
import { bare, spellingsOf } from '../spelling.ts'
import { isRecord, tidy } from '../tidy.ts'
import { hasList, readLines, readList } from './read-list.ts'
import { looksStructured, readStructure } from './read-structure.ts'
import { looksLikeTable, readTable } from './read-table.ts'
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

const NAMES_A_FIELD = new RegExp(`(tasks|backlog|${spellingsOf('prompt').join('|')})["']?\\s*:`, 'i')

const LAX_SCRIPT =
  'A command of several lines fails only if its last one does. To stop at any failure, begin it with "set -e".'
const isLaxScript = (command: unknown): boolean =>
  typeof command === 'string' && /[^\\&|\s]\s*\n\s*\S/.test(command) && !/^\s*set -\w*e/m.test(command)

/** Reads a task file in any of its formats, or text that was typed, which has no name. It throws what is wrong with it. */
export function readTasks(text: string, fileName?: string): TaskReading {
  const reading = chooseReader(text, fileName)(text)
  const data = tidy(dispatchRequest, reading.data)
  if (!isRecord(data)) return reading
  if (!Array.isArray(data.tasks)) return { ...reading, data }
  const { tasks, notes } = fillTasks(data.tasks)
  const hasLaxScript = [data, ...tasks].some(
    (one) => isRecord(one) && [one.setup, one.validate].flat().some(isLaxScript),
  )
  return {
    ...reading,
    data: { ...data, tasks },
    notes: [...reading.notes, ...notes, ...(hasLaxScript ? [LAX_SCRIPT] : [])],
  }
}

function chooseReader(text: string, fileName: string | undefined): (text: string) => TaskReading {
  const [, extension = ''] = /\.(\w+)$/.exec(fileName?.toLowerCase() ?? '') ?? []
  if (/^(jsonl?|ndjson|ya?ml)$/.test(extension) || holdsTasks(text)) return readStructure
  if (/^(csv|tsv|tab)$/.test(extension)) return readTable
  if (/^(md|markdown)$/.test(extension)) {
    if (hasList(text)) return readList
    throw new Error('has no list of tasks, such as "- [ ] Fix the lexer"')
  }
  if (looksLikeTable(text)) return readTable
  // A task file with a mistake in it must not be taken for a task on each line.
  if (looksStructured(text)) return readStructure
  if (fileName !== undefined && !/^(txt|)$/.test(extension)) return readStructure
  return hasList(text) ? readList : readLines
}

/** JSON and YAML are read as such under any name. */
function holdsTasks(text: string): boolean {
  if (!NAMES_A_FIELD.test(text)) return false
  try {
    const data = tidy(dispatchRequest, readStructure(text).data)
    if (!isRecord(data)) return false
    return (
      isRecord(data.backlog) ||
      (Array.isArray(data.tasks) && data.tasks.every((task) => isRecord(task) && 'prompt' in task))
    )
  } catch {
    return false
  }
}

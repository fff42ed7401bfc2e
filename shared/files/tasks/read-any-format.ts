import { dispatchRequest } from '../../contracts/dispatch-request.ts'
import { spellingsOf } from '../spelling.ts'
import { isRecord, tidy } from '../tidy.ts'
import type { NamedColumns } from './columns.ts'
import { withItemsForHeadings } from './order-spec-kit.ts'
import { hasBoxes, hasList, readLines, readList } from './read-list.ts'
import { hasMarkdownTable, hasTaskTable, readMarkdownTable } from './read-markdown-table.ts'
import { readPlanningTool } from './read-planning-tools.ts'
import { looksStructured, readStructure } from './read-structure.ts'
import { looksLikeTable, readTable } from './read-table.ts'
import type { TaskReading } from './task-reading.ts'

const NAMES_A_FIELD = new RegExp(`(tasks|backlog|title|${spellingsOf('prompt').join('|')})["']?\\s*:`, 'i')

/** Chooses a reader by the file's name, and else by what the text looks like. */
export function readAnyFormat(given: string, fileName: string | undefined, named: NamedColumns): TaskReading {
  const [, extension = ''] = /\.(\w+)$/.exec(fileName?.toLowerCase() ?? '') ?? []
  const isMarkdown = /^(md|markdown)$/.test(extension)
  const isFreeForm = isMarkdown || /^(txt|)$/.test(extension)
  const text = isFreeForm || given.startsWith('```') ? withoutFence(given) : given
  const ofTool = readPlanningTool(text)
  if (ofTool) return ofTool
  if (/^(jsonl?|ndjson|ya?ml)$/.test(extension) || holdsTasks(text)) return readStructure(text)
  if (/^(csv|tsv|tab)$/.test(extension)) return readTable(text, named)
  const listed = withItemsForHeadings(text)
  const isList = hasList(listed)
  if (
    isFreeForm &&
    hasMarkdownTable(text) &&
    (!isList || named.size > 0 || (hasTaskTable(text) && !hasBoxes(listed)))
  )
    return readMarkdownTable(text, named)
  if (isMarkdown) {
    if (isList) return readList(listed)
    throw new Error('has no list of tasks, such as "- [ ] Fix the lexer"')
  }
  if (named.size > 0 || looksLikeTable(text)) return readTable(text, named)
  // A task file with a mistake in it must not be taken for a task on each line.
  if (looksStructured(text) || !isFreeForm) return readStructure(text)
  return isList ? readList(listed) : readLines(text)
}

const FENCED = /^(`{3,}|~{3,})[^`\n]*\n([\s\S]*?)\n\1[ \t]*$/gm

/** Tasks may come in a code block, as from a chat. Their lines keep their numbers, and the words around a list stay as its context. */
function withoutFence(text: string): string {
  const [block, other] = hasList(text) ? [] : text.matchAll(FENCED)
  if (!block || other) return text
  const [whole, , inner = ''] = block
  const [before, after] = [text.slice(0, block.index), text.slice(block.index + whole.length)]
  if (hasList(inner) && !looksStructured(inner)) return `${before}\n${inner}\n\n${after}`
  const holdsAll = `${before}${after}`.trim() === '' || holdsTasks(inner) || hasMarkdownTable(inner)
  return holdsAll ? `${before.replace(/[^\n]/g, '')}\n${inner}` : text
}

/** JSON and YAML are read as such under any name. */
function holdsTasks(text: string): boolean {
  if (!NAMES_A_FIELD.test(text)) return false
  try {
    const data = tidy(dispatchRequest, readStructure(text).data)
    if (!isRecord(data)) return false
    return (
      isRecord(data.backlog) ||
      (Array.isArray(data.tasks) &&
        data.tasks.every((task) => isRecord(task) && ('prompt' in task || 'title' in task)))
    )
  } catch {
    return false
  }
}

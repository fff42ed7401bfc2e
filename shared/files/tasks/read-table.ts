import { parseJson } from '../../contracts/parse.ts'
import { OxfleetError } from '../../errors/errors.ts'
import { clip, count } from '../../text/text.ts'
import { splitList } from '../spelling.ts'
import {
  checkColumns,
  DELIMITERS,
  doubtfulStatus,
  FIELDS,
  findHeader,
  HEADER_ROWS,
  type Header,
  isEmpty,
  isEnded,
  LISTS,
  type NamedColumns,
  split,
} from './columns.ts'
import { placeAmong, type TaskReading } from './task-reading.ts'

/** For text with no file name. A sentence such as "Add id, title, status" is no header unless rows follow that fit it. */
export function looksLikeTable(text: string): boolean {
  const header = findHeader(text)
  const isKnown = header && header.columns.size >= 2 && [...header.columns.values()].flat().includes(0)
  const below = header && split(text, header.delimiter, HEADER_ROWS + 5).data.slice(header.row + 1)
  if (isKnown && below?.some((cells) => cells.length > 1)) return true
  // A program writes no space after a delimiter, and as many cells in each row.
  return DELIMITERS.some((delimiter) => {
    const [first = [], ...rows] = split(text, delimiter, 6).data.filter((cells) => !isEmpty(cells))
    const isNamed = header?.delimiter === delimiter && header.row === 0
    return (
      first.length >= (isNamed ? 2 : 3) &&
      first.every((cell) => /^(\S.{0,60})?$/.test(cell)) &&
      (isNamed || (rows.length > 0 && rows.every(({ length }) => length === first.length)))
    )
  })
}

function explainNoHeader(text: string): Error {
  const [names = []] = DELIMITERS.map(
    (delimiter) => split(text, delimiter, HEADER_ROWS).data.find((cells) => !isEmpty(cells)) ?? [],
  ).sort((a, b) => b.length - a.length)
  return new OxfleetError(
    'columns_unknown',
    `has no header with a column "prompt", "description" or "title". Its first row has: ${clip(names.join(', '), 500)}`,
  )
}

/** CSV or TSV, one task for each row that is not done. */
export function readTable(
  text: string,
  named: NamedColumns = new Map(),
  placeOfRow = (row: number) => `row ${row + 1}`,
): TaskReading {
  const header = findHeader(text, named)
  if (!header) throw explainNoHeader(text)
  for (const [field, name] of named) {
    if (!header.columns.has(field))
      throw new OxfleetError(
        'columns_unknown',
        `has no column "${name}". It has: ${clip(header.cells.join(', '), 500)}`,
      )
  }
  const ignored = checkColumns(header.cells, header.columns)
  const rows = listRows(text, header, placeOfRow)
  const open = rows.filter(({ fields }) => !isEnded(fields))
  const ended = rows.filter(({ fields }) => isEnded(fields))
  const doubtful = [...new Set(open.flatMap(({ fields }) => doubtfulStatus(fields)))]
  const hasNumbers = open.some(({ fields }) => /^\d+$/.test(fields.get('priority')?.[0] ?? ''))
  const idsOf = (some: Row[]) =>
    new Set(
      some.flatMap(({ fields }) =>
        [fields.get('id'), fields.get('title') ?? fields.get('prompt')].flatMap((cells) => cells ?? []),
      ),
    )
  const stillOpen = idsOf(open)
  const ids = { all: idsOf(rows), ended: new Set([...idsOf(ended)].filter((id) => !stillOpen.has(id))) }
  const notes = [
    ignored.length > 0 && `Ignored ${count(ignored.length, 'column')}: ${clip(ignored.join(', '), 300)}.`,
    ended.length > 0 && `Left out ${count(ended.length, 'row')} with a status of done, closed or the like.`,
    doubtful.length > 0 && `Kept the rows with a status of ${clip(doubtful.join(', '), 300)}.`,
    hasNumbers && 'A higher priority number runs first.',
  ]
  return {
    data: { tasks: open.map((row) => toTask(row, ids)) },
    placeOf: placeAmong(open.map(({ place }) => place)),
    notes: notes.filter((note) => note !== false),
  }
}

interface Row {
  place: string
  /** Each field's filled cells. */
  fields: Map<string, string[]>
}

function listRows(text: string, header: Header, placeOfRow: (row: number) => string): Row[] {
  const { data, errors } = split(text, header.delimiter)
  const broken = errors.find(({ row = 0 }) => row >= header.row)
  if (broken)
    throw new Error(`row ${(broken.row ?? 0) + 1}: a quote is not closed, or is not doubled within its cell`)
  const width = header.cells.findLastIndex((cell) => cell.trim()) + 1
  return data.flatMap((cells, n) => {
    const place = placeOfRow(n)
    if (n <= header.row || isEmpty(cells) || cells.join() === header.cells.join()) return []
    if (!isEmpty(cells.slice(width))) {
      throw new Error(
        `${place}: has more cells than the header; put text that holds ${JSON.stringify(header.delimiter)} in quotes, with no space before them`,
      )
    }
    const filled = [...header.columns].map(([field, positions]): [string, string[]] => [
      field,
      positions.flatMap((position) => cells[position]?.trim() || []),
    ])
    return { place, fields: new Map(filled.filter(([, values]) => values.length > 0)) }
  })
}

function toTask({ fields }: Row, ids: Record<'all' | 'ended', ReadonlySet<string>>): Record<string, unknown> {
  const task: Record<string, unknown> = {}
  for (const [field, cells] of fields) {
    if (field === 'dependsOn') {
      const open = cells.flatMap((cell) => splitIds(cell, ids.all)).filter((id) => !ids.ended.has(id))
      if (open.length > 0) task[field] = open
    } else if (LISTS.includes(field)) task[field] = cells.flatMap((cell) => splitCell(cell, field))
    else if (FIELDS.includes(field)) task[field] = cells.join('\n\n')
  }
  return task
}

/** Commands hold commas and semicolons, so they are one to a line. */
function splitCell(cell: string, field: string): string[] {
  const json = parseJson(cell)
  if (Array.isArray(json)) return json.map(String)
  return ['setup', 'validate'].includes(field)
    ? cell.split('\n').filter((line) => line.trim())
    : splitList(cell)
}

function splitIds(cell: string, known: ReadonlySet<string>): string[] {
  if (!known.has(cell) && /^(-|–|—|none|n\/a)$/i.test(cell)) return []
  return (known.has(cell) ? [cell] : splitCell(cell, 'dependsOn')).flatMap((part) => {
    const words = part.split(/[\s|]+/).map((word) => (known.has(word) ? word : word.replace(/^#/, '')))
    return !known.has(part) && words.every((word) => known.has(word)) ? words : part
  })
}

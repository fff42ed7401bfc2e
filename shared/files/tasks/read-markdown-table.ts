import Papa from 'papaparse'
import { findHeader, type NamedColumns } from './columns.ts'
import { readTable } from './read-table.ts'
import type { TaskReading } from './task-reading.ts'

const toCells = (line: string): string[] =>
  line
    .trim()
    .replace(/^\||(?<!\\)\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) =>
      cell
        .trim()
        .replaceAll('\\|', '|')
        .replace(/<br ?\/?>/gi, '\n')
        .replace(/^`([^`]+)`$/, '$1'),
    )

const isRule = (line = '') => line.includes('|') && toCells(line).every((cell) => /^:?-+:?$/.test(cell))

/** The lines of each table, from 0, less the rule under its header. */
function findTables(lines: readonly string[]): number[][] {
  return lines.flatMap((line, n) => {
    if (!line.includes('|') || !isRule(lines[n + 1])) return []
    const rows = [n]
    while (lines[n + rows.length + 1]?.includes('|')) rows.push(n + rows.length + 1)
    return [rows]
  })
}

const toText = (lines: readonly string[], rows: readonly number[]): string =>
  Papa.unparse(
    rows.map((n) => toCells(lines[n] ?? '')),
    { quotes: true, newline: '\n' },
  )

export const hasMarkdownTable = (text: string): boolean => findTables(text.split('\n')).length > 0

/** Beside a list, a table may only describe something. One that numbers, orders or ticks off its rows holds the tasks. */
export function hasTaskTable(text: string): boolean {
  const lines = text.split('\n')
  return findTables(lines).some(([header = 0]) =>
    ['id', 'dependsOn', 'status', 'done'].some((field) =>
      findHeader(toText(lines, [header]))?.columns.has(field),
    ),
  )
}

/** A task for each row of the table of tasks, which may be cut into several with one header. The rest of the text is context. */
export function readMarkdownTable(text: string, named?: NamedColumns): TaskReading {
  const lines = text.split('\n')
  const tables = findTables(lines).map((rows) => ({ rows, header: toText(lines, rows.slice(0, 1)) }))
  const widthOf = ({ header }: { header: string }) => findHeader(header, named)?.columns.size ?? 0
  const [best] = tables.toSorted((a, b) => widthOf(b) - widthOf(a))
  const rows = tables.flatMap(({ rows, header }) => (header === best?.header ? rows : []))
  const reading = readTable(toText(lines, rows), named, (row) => `line ${(rows[row] ?? 0) + 1}`)
  const taken = new Set(rows)
  const rest = lines.filter((line, n) => !taken.has(n) && !(taken.has(n - 1) && isRule(line)))
  const hasProse = rest.some((line) => /^\s*[^#\s]/.test(line))
  return { ...reading, data: { ...(hasProse && { context: rest.join('\n').trim() }), ...reading.data } }
}

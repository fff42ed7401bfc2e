import Papa from 'papaparse'
import { count } from '../../text/text.ts'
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
        .replace(/^(`|\*\*)([^`*]+)\1$/, '$2'),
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

const toText = (rows: string[][]): string => Papa.unparse(rows, { quotes: true, newline: '\n' })

export const hasMarkdownTable = (text: string): boolean => findTables(text.split('\n')).length > 0

/** A table may only describe something. One that names its rows, and numbers, orders or ticks them off, holds tasks. */
function isOfTasks(header: string, named?: NamedColumns): boolean {
  const { columns, cells = [] } = findHeader(header, named) ?? {}
  const isNamed = columns?.has('title') || cells.some((cell) => /^(task|prompt)$/i.test(cell))
  const tracked = ['id', 'dependsOn', 'status', 'done'].filter((field) => columns?.has(field))
  return tracked.length >= (isNamed ? 1 : 2)
}

export function hasTaskTable(text: string): boolean {
  const lines = text.split('\n')
  return findTables(lines).some(([header = 0]) => isOfTasks(toText([toCells(lines[header] ?? '')])))
}

/** A task for each row of the tables of tasks, whose columns may differ. The rest of the text is context. */
export function readMarkdownTable(text: string, named?: NamedColumns): TaskReading {
  const lines = text.split('\n')
  const all = findTables(lines).map(([header = 0, ...rows]) => ({
    header,
    rows,
    names: toCells(lines[header] ?? ''),
  }))
  const [sure, likely] = [isOfTasks, findHeader].map((test) =>
    all.filter(({ names }) => test(toText([names]), named)),
  )
  const tables = [sure, likely, all.slice(0, 1)].find((some) => some?.length) ?? []
  const fieldOf = (name: string) => [...(findHeader(toText([[name]]), named)?.columns.keys() ?? [])].join()
  const columns = [...new Set(tables.flatMap(({ names }) => names))]
  if (new Set(tables.map(({ names }) => names.filter(fieldOf).sort().join())).size > 1)
    throw new Error(
      `line ${(tables[1]?.header ?? 0) + 1}: its tables call the tasks' columns differently; give them the same names`,
    )

  const rows = tables.flatMap(({ rows, names }) =>
    rows.map((n) => {
      const cells = toCells(lines[n] ?? '')
      const isStruck = cells.some((cell, k) => /^~~.+~~$/.test(cell) && fieldOf(names[k] ?? ''))
      return {
        n,
        cells: isStruck
          ? []
          : [...columns.map((name) => cells[names.indexOf(name)] ?? ''), ...cells.slice(names.length)],
      }
    }),
  )
  const places = [tables[0]?.header ?? 0, ...rows.map(({ n }) => n)]
  const reading = readTable(
    toText([columns, ...rows.map(({ cells }) => cells)]),
    named,
    (row) => `line ${(places[row] ?? 0) + 1}`,
  )
  const taken = new Set(tables.flatMap(({ header, rows }) => [header, header + 1, ...rows]))
  const rest = lines.filter((_, n) => !taken.has(n))
  const hasProse = rest.some((line) => /^\s*[^#\s]/.test(line))
  return {
    ...reading,
    data: { ...(hasProse && { context: rest.join('\n').trim() }), ...reading.data },
    notes: [
      ...(hasProse
        ? [`Took the rows of ${count(tables.length, 'table')} as tasks, and the rest as context.`]
        : []),
      ...reading.notes,
    ],
  }
}

import Papa from 'papaparse'
import { isHeader, matchColumns } from './columns.ts'

const DELIMITERS = [',', ';', '\t']
export const HEADER_ROWS = 20

export interface Header {
  delimiter: string
  row: number
  cells: string[]
  columns: Map<string, number[]>
}

export const split = (text: string, delimiter: string, preview = 0) =>
  Papa.parse<string[]>(text, { delimiter, newline: '\n', preview })

const widthOf = (cells: readonly string[] = []) => cells.filter((cell) => cell.trim()).length
export const isEmpty = (cells: readonly string[] | undefined): boolean => widthOf(cells) === 0

/** Under the delimiter with which it names the most fields. */
export function findHeader(text: string): Header | undefined {
  return DELIMITERS.flatMap((delimiter) => findUnder(delimiter, text) ?? []).sort(
    (a, b) => b.columns.size - a.columns.size || widthOf(b.cells) - widthOf(a.cells) || a.row - b.row,
  )[0]
}

/** A title above the header and a row below it may each name a field too, so the first is taken unless it looks like a title. */
function findUnder(delimiter: string, text: string): Header | undefined {
  const rows = split(text, delimiter, HEADER_ROWS).data
  function isTitleOf(above: Header, { row, cells, columns }: Header): boolean {
    if (columns.size < above.columns.size) return false
    if (widthOf(cells) > widthOf(above.cells)) return true
    if (columns.size > above.columns.size && columns.size === widthOf(cells)) return true
    return isEmpty(rows[row - 1]) && (isEmpty(rows[above.row + 1]) || /:\s*$/.test(above.cells[0] ?? ''))
  }
  const [first, ...others] = rows
    .map((cells, row) => ({ delimiter, row, cells, columns: matchColumns(cells) }))
    .filter(({ columns }) => isHeader(columns))
  return first && others.reduce((header, next) => (isTitleOf(header, next) ? next : header), first)
}

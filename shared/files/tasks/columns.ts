import { distance } from 'fastest-levenshtein'
import Papa from 'papaparse'
import { taskRequest } from '../../contracts/dispatch-request.ts'
import { clip } from '../../text/text.ts'
import { bare, spellingsOf } from '../spelling.ts'

/** The columns that say whether a row is done, by the names that trackers give them. */
const STATUS_COLUMNS: [field: string, names: string[]][] = [
  ['status', ['status', 'state']],
  ['statusCategory', ['statuscategory']],
  ['resolution', ['resolution']],
  ['done', ['done', 'done?', 'completed', 'completedat', 'closedat']],
]

const ENDED =
  /^(done|closed|resolved|completed?|cancell?ed|duplicate|wont(do|fix)|merged|fixed|rejected|removed|shipped|released|archived)$/
/** The same from Jira in Spanish, Portuguese, French, German, Japanese and Chinese. */
const ENDED_ELSEWHERE =
  /^((finalizad|cerrad|resuelt|hech|concluíd|fechad|resolvid)[ao]|listo|(terminé|fermé|résolu)e?|fertig|erledigt|geschlossen|完了|已?完成)$/
const OPEN = /^(|todo|open|new|backlog|ready|active|inprogress|notstarted|(re)?opened)$/

const lettersOf = (cell = '') => cell.toLowerCase().replace(/\P{L}/gu, '')

const TICK = /^([✓✔☑☒✅]\ufe0f?|\[x\])$/iu
/** A tick, or all of it. */
const YES = /^((y(es)?|true|1|x|checked)[.!]?$|\[x\]|[✓✔☑☒✅]|100([.,]0+)? ?%?$)/iu
/** The day on which it was done: in figures, with its month's name, or as a spreadsheet counts days. */
const DATE =
  /^(?!0000)(\d{1,4}[-/.]\w+[-/.]\d|[45]\d{4}(\.\d+)?$|(\d\d? )?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?,? \d)/i
const NO = /^(no?|false|null|n\/a|\[ ?\]|[-☐]|0|\d\d?([.,]\d+)? ?%)$/i

export function isEnded(fields: ReadonlyMap<string, string[]>): boolean {
  // A tracker may keep the resolution of an issue that was reopened.
  if (lettersOf(fields.get('status')?.[0]) === 'reopened') return false
  return (
    [YES, DATE].some((form) => form.test(fields.get('done')?.[0] ?? '')) ||
    TICK.test(fields.get('status')?.[0] ?? '') ||
    STATUS_COLUMNS.some(([field]) =>
      [ENDED, ENDED_ELSEWHERE].some((words) => words.test(lettersOf(fields.get(field)?.[0]))),
    )
  )
}

/** What an open row says that is not known to mean either open or done. */
export const doubtfulStatus = (fields: ReadonlyMap<string, string[]>): string[] => [
  ...(fields.get('status') ?? []).filter((status) => !OPEN.test(lettersOf(status))),
  ...(fields.get('done') ?? []).filter((done) => !NO.test(done)),
]

export const FIELDS = Object.keys(taskRequest.shape)
const SPELLINGS: [field: string, names: string[]][] = [
  ...FIELDS.map((field): [string, string[]] => [field, spellingsOf(field)]),
  ...STATUS_COLUMNS,
]

export const LISTS = [
  'dependsOn',
  'writeScopes',
  'files',
  'setup',
  'validate',
  'capabilities',
  'lanes',
  'excludedAgents',
]

/** The column that the user has named for a field. */
export type NamedColumns = ReadonlyMap<string, string>

/** Reads such as "title=Resumen, status=Estado". */
export function readNamedColumns(text: string): NamedColumns {
  const pairs = text.split(/,(?=[^,=]*=)/).filter((pair) => pair.trim())
  return new Map(
    pairs.map((pair) => {
      const [, given = '', name = ''] = /^([^=]*)=(.*)$/s.exec(pair) ?? []
      const [field] = SPELLINGS.find(([, names]) => names.includes(bare(given))) ?? []
      if (field && name.trim()) return [field, name.trim()]
      throw new Error(
        `"${clip(pair.trim(), 60)}" names no column; write such as title=Resumen, for id, title, prompt, dependsOn or status`,
      )
    }),
  )
}

/** The positions of each field's columns. A list may have several, as Jira writes it, and so may a prompt. */
function matchColumns(header: readonly string[], named: NamedColumns): Map<string, number[]> {
  const fieldOf = new Map([...named].map(([field, name]) => [bare(name), bare(field)]))
  const taken = new Set(fieldOf.values())
  const names = header.map(bare).map((name) => fieldOf.get(name) ?? (taken.has(name) ? '' : name))
  const columns = new Map<string, number[]>()
  for (const [field, spellings] of SPELLINGS) {
    const name = (named.has(field) ? [bare(field)] : spellings).find((spelling) => names.includes(spelling))
    const positions = names.flatMap((other, n) => (other === name ? n : []))
    if (name) columns.set(field, positions)
  }
  // Beside a description, a column called "Task" holds its title.
  const task = names.indexOf('task')
  const [prompt = -1] = columns.get('prompt') ?? []
  if (task !== -1 && !columns.has('title') && prompt !== task) {
    columns.set('title', [task])
    // Notes only add to it.
    if (names[prompt] === 'notes') columns.set('prompt', [task, ...(columns.get('prompt') ?? [])])
  }
  return columns
}

const isHeader = (columns: ReadonlyMap<string, unknown>): boolean =>
  columns.has('prompt') || columns.has('title')

/** The names of the columns that mean nothing here. It throws at one that is doubled, or nearly a field's. */
export function checkColumns(header: readonly string[], columns: ReadonlyMap<string, number[]>): string[] {
  for (const [field, [first = 0, second]] of columns) {
    if (bare(header[first] ?? '') === bare(header[second ?? -1] ?? '') && !LISTS.includes(field))
      throw new Error(`has two columns called "${header[first]}"; rename or remove one`)
  }
  const used = new Set([...columns.values()].flat())
  const others = header.filter((name, n) => name.trim() && !used.has(n)).map((name) => clip(name.trim(), 40))
  for (const name of others) {
    const meant = FIELDS.find(
      (field) =>
        !columns.has(field) &&
        field.length > 4 &&
        distance(bare(name), bare(field)) <= (field.length > 7 ? 2 : 1),
    )
    if (meant) throw new Error(`has a column "${name}"; did you mean "${meant}"? If not, rename or remove it`)
  }
  return others
}

export const DELIMITERS = [',', ';', '\t']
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
export function findHeader(text: string, named: NamedColumns = new Map()): Header | undefined {
  return DELIMITERS.flatMap((delimiter) => findUnder(delimiter, text, named) ?? []).sort(
    (a, b) => b.columns.size - a.columns.size || widthOf(b.cells) - widthOf(a.cells) || a.row - b.row,
  )[0]
}

/** A title above the header and a row below it may each name a field too, so the first is taken unless it looks like a title. */
function findUnder(delimiter: string, text: string, named: NamedColumns): Header | undefined {
  const rows = split(text, delimiter, HEADER_ROWS).data
  function isTitleOf(above: Header, { row, cells, columns }: Header): boolean {
    if (columns.size < above.columns.size) return false
    if (widthOf(cells) > widthOf(above.cells)) return true
    if (columns.size > above.columns.size && columns.size === widthOf(cells)) return true
    return isEmpty(rows[row - 1]) && (isEmpty(rows[above.row + 1]) || /:\s*$/.test(above.cells[0] ?? ''))
  }
  const [first, ...others] = rows
    .map((cells, row) => ({ delimiter, row, cells, columns: matchColumns(cells, named) }))
    .filter(({ columns }) => isHeader(columns))
  return first && others.reduce((header, next) => (isTitleOf(header, next) ? next : header), first)
}

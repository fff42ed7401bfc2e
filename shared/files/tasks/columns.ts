import { distance } from 'fastest-levenshtein'
import { taskRequest } from '../../contracts/dispatch-request.ts'
import { clip } from '../../text/text.ts'
import { bare, spellingsOf } from '../spelling.ts'
import { STATUS_COLUMNS } from './row-status.ts'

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

/** The positions of each field's columns. A list may have several, as Jira writes it, and so may a prompt. */
export function matchColumns(header: readonly string[]): Map<string, number[]> {
  const names = header.map(bare)
  const columns = new Map<string, number[]>()
  for (const [field, spellings] of SPELLINGS) {
    const name = spellings.find((spelling) => names.includes(spelling))
    if (name)
      columns.set(
        field,
        names.flatMap((other, n) => (other === name ? n : [])),
      )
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

export const isHeader = (columns: ReadonlyMap<string, unknown>): boolean =>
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

/** The columns that say whether a row is done, by the names that trackers give them. */
export const STATUS_COLUMNS: [field: string, names: string[]][] = [
  ['status', ['status', 'state']],
  ['statusCategory', ['statuscategory']],
  ['resolution', ['resolution']],
  ['done', ['done', 'done?', 'completed', 'completedat', 'closedat']],
]

const ENDED =
  /^(done|closed|resolved|completed?|cancell?ed|duplicate|wont(do|fix)|merged|fixed|rejected|removed|shipped|released|archived)$/
const OPEN = /^(|todo|open|new|backlog|ready|active|inprogress|notstarted|(re)?opened)$/

const lettersOf = (cell = '') => cell.toLowerCase().replace(/\P{L}/gu, '')

export function isEnded(fields: ReadonlyMap<string, string[]>): boolean {
  const [done = 'no'] = fields.get('done') ?? []
  return (
    !/^(no?|false|0|-|☐)$/i.test(done) ||
    ['status', 'statusCategory', 'resolution'].some((field) => ENDED.test(lettersOf(fields.get(field)?.[0])))
  )
}

/** A status that is not known to mean either open or done. */
export const doubtfulStatus = (fields: ReadonlyMap<string, string[]>): string[] =>
  (fields.get('status') ?? []).filter((status) => !OPEN.test(lettersOf(status)))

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
    STATUS_COLUMNS.some(([field]) => ENDED.test(lettersOf(fields.get(field)?.[0])))
  )
}

/** What an open row says that is not known to mean either open or done. */
export const doubtfulStatus = (fields: ReadonlyMap<string, string[]>): string[] => [
  ...(fields.get('status') ?? []).filter((status) => !OPEN.test(lettersOf(status))),
  ...(fields.get('done') ?? []).filter((done) => !NO.test(done)),
]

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

/** A tick, all of it, or the date on which it was done. */
const YES = /^(y(es)?|true|1|x|\[x\]|[✓✔☑☒✅]\ufe0f?|100([.,]0+)? ?%?)$|\d{4}|\d[-/.]\w+[-/.]\d/iu
const NO = /^(no?|false|null|n\/a|\[ ?\]|[-☐]|0|\d\d?([.,]\d+)? ?%)$/i

export function isEnded(fields: ReadonlyMap<string, string[]>): boolean {
  // A tracker may keep the resolution of an issue that was reopened.
  if (lettersOf(fields.get('status')?.[0]) === 'reopened') return false
  return (
    YES.test(fields.get('done')?.[0] ?? '') ||
    STATUS_COLUMNS.some(([field]) => ENDED.test(lettersOf(fields.get(field)?.[0])))
  )
}

/** What an open row says that is not known to mean either open or done. */
export const doubtfulStatus = (fields: ReadonlyMap<string, string[]>): string[] => [
  ...(fields.get('status') ?? []).filter((status) => !OPEN.test(lettersOf(status))),
  ...(fields.get('done') ?? []).filter((done) => !NO.test(done)),
]

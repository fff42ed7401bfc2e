import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { sh } from '../support/api.ts'
import { cloneAt } from '../support/forges/clone.ts'

/** No file has a conflict's markers, and no two files claim one name. */
const CHECK = `! grep -rqE '^(<{7}|>{7}) ' lists names || { echo 'There are markers.'; exit 1; }
twice=$(cat names/* | sort | uniq -d)
[ -z "$twice" ] || { echo "Claimed twice: $twice"; exit 1; }
`

export const FILES = { 'check.sh': CHECK, 'lists/none': 'Nothing.\n', 'names/first': 'first\n' }
export const VALIDATE = ['sh check.sh']

export const plain = (id, more) => sh(id, `echo ${id} > names/${id}`, more)

/** Any two on one list conflict. Sent back, it keeps both sides. */
export const listing = (id, list, more) =>
  sh(
    id,
    `grep -qsx ${id} lists/${list} || echo ${id} >> lists/${list}; sed -i -E '/^(<{7}|={7}|>{7})/d' lists/${list}`,
    more,
  )

/** Any two that claim one name merge cleanly, and then fail. Sent back, it takes another name. */
export const claiming = (id, name) =>
  sh(id, `if [ -f names/${id} ]; then echo ${id}; else echo ${name}; fi > new; mv new names/${id}`)

/** Of 200, 56 conflict with one before them, and 10 break in combination with one. */
export function makeTasks(count) {
  const [lists, names] = [Math.round(count * 0.14), Math.round(count * 0.05)]
  const tasks = [
    ...Array.from({ length: 3 * lists }, (_, n) => listing(`list-${n}`, n % lists)),
    ...Array.from({ length: 2 * names }, (_, n) => claiming(`claim-${n}`, `name-${n % names}`)),
  ]
  while (tasks.length < count) tasks.push(plain(`plain-${tasks.length}`))
  // A stride that shares no factor with the count spreads each kind over the whole line.
  return tasks.map((_, n) => tasks[(n * 37) % count])
}

/** A repository with no checkout, and a person's clone of it. */
export async function makeBare(folder, name, files = FILES) {
  const url = join(folder, `${name}.git`)
  execFileSync('git', ['init', '--quiet', '--bare', '--template=', '--initial-branch=main', url])
  execFileSync('git', ['-C', url, 'config', 'core.logAllRefUpdates', 'true'])
  return { ...(await cloneAt(url, folder, files)), url }
}

import { z } from 'zod'
import { messageOf } from '../../shared/errors/errors.ts'
import { changeText, onPath, readForEdit, toLf, writeText } from './files.ts'
import { findLines, SPELLINGS } from './find-lines.ts'
import { defineTool } from './tool.ts'

interface Hunk {
  /** Lines that come before it, such as those that open its class and its function. */
  after: string[]
  lines: { sign: string; text: string }[]
  isAtEnd: boolean
  /** The line that a unified diff's heading names. */
  number?: number
}

interface FilePatch {
  action: 'Add' | 'Update' | 'Delete'
  path: string
  moveTo: string | undefined
  hunks: Hunk[]
}

/** Reads the format that OpenAI's models are trained to write. What stands around it, such as a here-document, is ignored. */
function parsePatch(patch: string): FilePatch[] {
  const all = toLf(patch).split('\n')
  const begin = all.findIndex((line) => line.trim() === '*** Begin Patch')
  const end = all.findLastIndex((line) => line.trim() === '*** End Patch')
  if (begin === -1 || end < begin)
    throw new Error('A patch starts with "*** Begin Patch" and ends with "*** End Patch".')
  const files: FilePatch[] = []
  for (const line of all.slice(begin + 1, end)) {
    const [, word, rest = ''] =
      /^\*\*\* (Add File:|Update File:|Delete File:|Move to:|End of File)(.*)/.exec(line) ?? []
    const action = (['Add', 'Update', 'Delete'] as const).find((each) => word?.startsWith(each))
    const file = files.at(-1)
    const hunk = file?.hunks.at(-1)
    if (action)
      files.push({
        action,
        path: rest.trim(),
        moveTo: undefined,
        hunks: [{ after: [], lines: [], isAtEnd: false }],
      })
    else if (!file || !hunk || /^\*\*\* (Begin|End) Patch/.test(line)) continue
    else if (word === 'Move to:') file.moveTo = rest.trim()
    else if (word) hunk.isAtEnd = true
    else if (line.startsWith('@@')) {
      const [, number, heading = ''] = /^@@(?: -(\d+).*?@@)?(.*)/.exec(line) ?? []
      const next: Hunk = hunk.lines.length > 0 ? { after: [], lines: [], isAtEnd: false } : hunk
      if (next !== hunk) file.hunks.push(next)
      if (number) next.number = Number(number)
      else if (heading.trim()) next.after.push(heading.trim())
    } else if (/^([ +-]|$)/.test(line)) hunk.lines.push({ sign: line[0] ?? '', text: line.slice(1) })
    else if (!line.startsWith('\\'))
      throw new Error(
        `Each line of a change starts with a space, "+" or "-", but in ${file.path} this does not: ${line}`,
      )
  }
  if (files.length === 0) throw new Error('The patch changes no file.')
  return files
}

/** A line with no sign is a blank line of the file, or only space in the patch. */
function withoutTrailingBlanks({ lines }: Hunk): Hunk['lines'] {
  return lines.slice(0, lines.findLastIndex(({ sign }) => sign !== '') + 1)
}

const addedText = ({ hunks }: FilePatch): string =>
  hunks
    .flatMap(withoutTrailingBlanks)
    .map(({ text }) => `${text}\n`)
    .join('')

function applyHunks(content: string, { path, hunks }: FilePatch): string {
  const lines = content === '' ? [] : content.replace(/\n$/, '').split('\n')
  const spellings = SPELLINGS.map((spell) => ({ spell, lines: lines.map(spell) }))
  function find(wanted: string[], from: number, isAtEnd = false): number | undefined {
    for (const start of isAtEnd ? [Math.max(from, lines.length - wanted.length), from] : [from]) {
      for (const { spell, lines } of spellings)
        for (const at of findLines(lines, wanted.map(spell), start)) return at
    }
    return undefined
  }
  const missing = (wanted: string[]) =>
    new Error(`These lines are not in ${path}, or not in the patch's order:\n${wanted.join('\n')}`)

  const pieces: string[][] = []
  const appended: string[] = []
  let done = 0
  for (const hunk of hunks) {
    let from = done
    for (const line of hunk.after) {
      const at = find([line], from)
      if (at === undefined) throw missing([line])
      from = at + 1
    }
    const whole = withoutTrailingBlanks(hunk)
    const oldOf = (changes: Hunk['lines']) =>
      changes.filter(({ sign }) => sign !== '+').map(({ text }) => text)
    if (oldOf(whole).length === 0) {
      // Lines that are only added go after the line that their heading names, or else at the end.
      const at = hunk.number ?? (hunk.after.length > 0 ? from : undefined)
      const added = whole.map(({ text }) => text)
      if (at === undefined) appended.push(...added)
      else pieces.push(lines.slice(done, at), added)
      done = Math.max(done, at ?? 0)
      continue
    }
    // Blank lines at its end, or with no sign, may not be in the file. Its heading may be its own first line.
    const readings = [
      whole,
      whole.at(-1)?.text === '' ? whole.slice(0, -1) : whole,
      whole.filter(({ sign }) => sign),
    ]
    const [match] = [Math.max(from, (hunk.number ?? 0) - 1), from, Math.max(done, from - 1)].flatMap(
      (start) =>
        [...new Set(readings)].flatMap((changes) => {
          const at = oldOf(changes).length > 0 ? find(oldOf(changes), start, hunk.isAtEnd) : undefined
          return at === undefined ? [] : { at, changes }
        }),
    )
    if (!match) throw missing(oldOf(whole))
    pieces.push(lines.slice(done, match.at))
    done = match.at
    // A line that stays is kept as the file has it, however the patch spelt it.
    for (const { sign, text } of match.changes) {
      if (sign !== '-') pieces.push(sign === '+' ? [text] : lines.slice(done, done + 1))
      if (sign !== '+') done += 1
    }
  }
  return [...pieces, lines.slice(done), appended]
    .flat()
    .map((line) => `${line}\n`)
    .join('')
}

const DESCRIPTION = `Adds, changes, moves and deletes files. If a change does not fit its file, none is made. The format:

*** Begin Patch
*** Add File: docs/new.md
+Every line of a new file starts with a plus.
*** Update File: src/old.py
*** Move to: src/renamed.py
@@ def nearby_line():
 a line that stays, of which give about three on each side
-a line that goes
+a line that comes
*** Delete File: unused.txt
*** End Patch

"Move to" and the text after "@@" are optional. Start each further change to a file with "@@", in the file's order.`

const MOVE = `case $2 in /*) to=$2 ;; *) to=./$2; esac; [ ! -d "$to" ] || fail "$2 is a folder."; mkdir -p "\${to%/*}"; [ "$file" -ef "$to" ] || mv -f "$file" "$to"`

export const applyPatch = defineTool(
  DESCRIPTION,
  z.object({ patchText: z.string() }),
  async ({ patchText }, { slot }, { signal }) => {
    const run = (script: string, ...args: string[]) => onPath(slot, script, args, { signal, maxBytes: 0 })
    // One patch may come back to a file that it has already changed.
    const contents = new Map<string, string>()
    const steps: [summary: string, make: () => Promise<unknown>][] = []
    for (const file of parsePatch(patchText)) {
      const { action, path, moveTo } = file
      if (action === 'Delete') {
        if (!contents.delete(path)) await run('[ -L "$file" ] || need_file "$1"', path)
        steps.push([`Deleted ${path}.`, () => run('rm -f "$file"', path)])
        continue
      }
      const before = action === 'Add' ? '' : (contents.get(path) ?? (await readForEdit(slot, path, signal)))
      const after = action === 'Add' ? addedText(file) : changeText(before, (text) => applyHunks(text, file))
      contents.set(moveTo ?? path, after)
      if (moveTo) steps.push([`Moved ${path} to ${moveTo}.`, () => run(MOVE, path, moveTo)])
      steps.push([
        `${action === 'Add' ? 'Added' : 'Changed'} ${moveTo ?? path}.`,
        () => writeText(slot, moveTo ?? path, after, signal),
      ])
    }

    const made: string[] = []
    for (const [summary, make] of steps) {
      await make().catch((error) =>
        Promise.reject(new Error([...made, `Then the patch stopped: ${messageOf(error)}`].join('\n'))),
      )
      made.push(summary)
    }
    return made.join('\n')
  },
)

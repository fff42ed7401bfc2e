import { distance } from 'fastest-levenshtein'
import { z } from 'zod'
import { clip } from '../../shared/text/text.ts'
import { changeText, filePath, readForEdit, toLf, writeText } from './files.ts'
import { findLines, SPELLINGS } from './find-lines.ts'
import { defineTool } from './tool.ts'

type Span = [start: number, end: number]

/** Bounds on the loosest search, which is the only slow one. */
const LOOSE = { places: 50, lines: 300, lineLength: 300 }
const SIMILAR = 0.65
const ESCAPED: Record<string, string> = { n: '\n', t: '\t', r: '\r' }

interface Reading {
  spans: Span[]
  /** Makes the same slip good in the new text. */
  mend?(replacement: string, found: string): string
}

const unescaped = (text: string) =>
  text.replace(/\\([ntr'"`\\$\n])/g, (_, letter) => ESCAPED[letter] ?? letter)
const indentOf = (text: string) => /^[ \t]*/.exec(text)?.[0] ?? ''

/**
 * Replaces `old` where it is found, and forgives what models get wrong in quoting it: indentation, spacing, escapes, and a
 * little of the inside of a block. `loosely` is what it then took `old` for. Throws when it is nowhere, or in several places
 * and not `isEverywhere`.
 */
function replaceText(text: string, old: string, replacement: string, isEverywhere: boolean) {
  for (const { spans, mend = (given: string) => given } of listReadings(text, old)) {
    if (spans.length === 0) continue
    if (spans.length > 1 && !isEverywhere) {
      throw new Error(
        `oldString is in ${spans.length} places. Give more of the lines around it, or set replaceAll.`,
      )
    }
    const found = spans.map((span) => text.slice(...span))
    const pieces = spans.flatMap(([start], n) => [
      text.slice(spans[n - 1]?.[1] ?? 0, start),
      mend(replacement, found[n] ?? ''),
    ])
    return {
      text: pieces.join('') + text.slice(spans.at(-1)?.[1]),
      loosely: found.find((each) => each !== old),
    }
  }
  throw new Error('oldString is not in the file. Read the file again, and copy the text from it.')
}

/** The places that `old` could mean, by ever looser readings of it. */
function* listReadings(text: string, old: string): Iterable<Reading> {
  yield { spans: findExactly(text, old) }
  if (old.trim() === '') return

  const lines = text.split('\n')
  const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)]
  const wanted = old.replace(/\n$/, '').split('\n')
  const spanOf = (first: number, count = wanted.length): Span => {
    const end = (starts[first + count] ?? text.length + 1) - 1
    return [
      starts[first] ?? 0,
      old.endsWith('\n') ? Math.min(end + 1, text.length) : end - Number(text[end - 1] === '\r'),
    ]
  }
  function reindent(replacement: string, found: string): string {
    const [given, actual] = [indentOf(old), indentOf(found)]
    const isSameSlip = indentOf(replacement) === given && actual.endsWith(given)
    return isSameSlip
      ? replacement.replace(/^(?=.)/gm, actual.slice(0, actual.length - given.length))
      : replacement
  }
  for (const spell of SPELLINGS.slice(1)) {
    yield {
      spans: [...findLines(lines.map(spell), wanted.map(spell))].map((first) => spanOf(first)),
      mend: reindent,
    }
  }
  yield {
    spans: findExactly(text, unescaped(old)),
    mend: (given) => (given.includes('\n') ? given : unescaped(given)),
  }

  // `retries = 1` and a line break is not the start of `retries = 10`.
  const isWhole = ([start, end]: Span) =>
    ![start, end].some((at) => /^\w\w$/.test(text.slice(Math.max(0, at - 1), at + 1))) &&
    (!old.endsWith('\n') || /^[ \t\r]*(\n|$)/.test(text.slice(end, end + 200)))
  yield { spans: findExactly(text, old.trim()).filter(isWhole) }
  yield { spans: findRespaced(text, old).filter(isWhole) }

  const [trimmed = [], sought = []] = [lines, wanted].map((each) => each.map((line) => line.trim()))
  yield {
    spans: findSimilarBlock(trimmed, sought).map(([first, count]) => spanOf(first, count)),
    mend: reindent,
  }
}

function findExactly(text: string, sought: string): Span[] {
  const spans: Span[] = []
  for (let at = text.indexOf(sought); at !== -1; at = text.indexOf(sought, at + sought.length))
    spans.push([at, at + sought.length])
  return spans
}

/** The same words, with other white space between them. */
function findRespaced(text: string, old: string): Span[] {
  const words = old.trim().split(/\s+/)
  if (words.length > LOOSE.lines) return []
  const spaced = new RegExp(
    words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('\\s+'),
    'g',
  )
  return [...text.matchAll(spaced)].map(({ 0: found, index }) => [index, index + found.length])
}

/** The block, as its first line and its count of lines, that begins and ends as `wanted` does and is most like it between. */
function findSimilarBlock(lines: readonly string[], wanted: readonly string[]): [number, number][] {
  if (wanted.length < 3 || wanted.length > LOOSE.lines) return []
  const slack = Math.max(1, Math.floor(wanted.length / 4))
  const firsts = [...findLines(lines, wanted.slice(0, 1))].slice(0, LOOSE.places)
  const blocks = firsts.flatMap((first) => {
    const counts = Array.from({ length: 2 * slack + 1 }, (_, n) => wanted.length - slack + n)
    const ending = counts.filter((count) => count >= 3 && lines[first + count - 1] === wanted.at(-1))
    const [count] = ending.sort((a, b) => Math.abs(a - wanted.length) - Math.abs(b - wanted.length))
    return count ? { first, count, score: compareInsides(lines.slice(first, first + count), wanted) } : []
  })
  const best = Math.max(SIMILAR, ...blocks.map(({ score }) => score))
  return blocks.filter(({ score }) => score === best).map(({ first, count }) => [first, count])
}

/** From 0 to 1. Half of the lines being the very same is enough, where the blocks are as long as each other. */
function compareInsides(block: readonly string[], wanted: readonly string[]): number {
  const likenesses = wanted.slice(1, Math.min(block.length, wanted.length) - 1).map((line, n) => {
    const [a = '', b = ''] = [line, block[n + 1]].map((each) => each?.slice(0, LOOSE.lineLength))
    return 1 - distance(a, b) / Math.max(a.length, b.length, 1)
  })
  const mean = likenesses.reduce((sum, each) => sum + each) / likenesses.length
  const isHalfSame =
    block.length === wanted.length && likenesses.filter((each) => each === 1).length >= likenesses.length / 2
  return isHalfSame ? Math.max(mean, SIMILAR) : mean
}

export const write = defineTool(
  'Writes a whole file, and makes its folders. To change part of one, use edit.',
  z.object({ filePath, content: z.string() }),
  async ({ filePath, content }, { slot }, { signal }) => {
    await writeText(slot, filePath, content, signal)
    return `Wrote ${filePath}.`
  },
)

export const edit = defineTool(
  'Replaces text in a file. Copy oldString from the file, without the line numbers, and with enough around it that it is in only one place.',
  z.object({
    filePath,
    oldString: z.string(),
    newString: z.string(),
    replaceAll: z.boolean().optional().describe('Replace it in every place.'),
  }),
  async ({ filePath, oldString, newString, replaceAll = false }, { slot }, { signal }) => {
    if (oldString === newString) throw new Error('oldString and newString are the same.')
    if (oldString === '')
      return writeText(slot, filePath, newString, signal, true).then(() => `Wrote ${filePath}.`)
    let note = ''
    const content = changeText(await readForEdit(slot, filePath, signal), (before) => {
      const { text, loosely } = replaceText(before, toLf(oldString), toLf(newString), replaceAll)
      if (loosely)
        note = ` oldString was not there exactly, so check that this is what you meant to replace:\n${clip(loosely, 4000)}`
      return text
    })
    await writeText(slot, filePath, content, signal)
    return `Changed ${filePath}.${note}`
  },
)

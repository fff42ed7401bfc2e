import { count } from '../../text/text.ts'
import { isSpecKitTask, orderSpecKit } from './order-spec-kit.ts'
import { placeAmong, type TaskReading } from './task-reading.ts'

const BULLET = /^(?:[-*+•]|\d+[.)])\s+/
const CHECKBOX =
  /^(?:(?:[-*+•]|\d+[.)])\s+)?(?:\[\s?\](?:\s+|$)|[☐⬜□]\ufe0f?\s*|(\[\s?[xX✓✔-]\s?\](?![([:])|[☑☒✅✔✓]\ufe0f?)\s*)/
const STRUCK = /^(~~(?:(?!~~).)+~~\s*)+$/
const HEADING = /^#{1,6}\s+/
const RULE = /^([-*_])\s*(\1\s*){2,}$/
const FENCE = /^\s*(```|~~~)/
/** Front matter, and comments that begin a line. */
const HIDDEN = /(?<![\s\S])---\n[\w-]+:[\s\S]*?\n---$|^[ \t]*<!--[\s\S]*?-->/gm

/** Outside its code blocks. */
export const hasList = (text: string): boolean => splitParts(text.split('\n')).some(Array.isArray)

export const hasBoxes = (text: string): boolean => text.split('\n').some(hasBox)

const isItem = (line: string) => (BULLET.test(line) || CHECKBOX.test(line)) && !RULE.test(line)
const hasBox = (line: string) => CHECKBOX.test(line.trimStart())
const isOpenBox = (line: string) => hasBox(line) && !CHECKBOX.exec(line.trimStart())?.[1]

/** One task for each line. */
export function readLines(text: string): TaskReading {
  const fence = text.split('\n').findIndex((line) => FENCE.test(line))
  if (fence !== -1)
    throw new Error(`line ${fence + 1}: a code block needs a task to belong to; begin each task with "- "`)
  const lines = text.split('\n').flatMap((line, n) => (line.trim() ? { prompt: line.trim(), n } : []))
  return {
    data: { tasks: lines.map(({ prompt }) => ({ prompt })) },
    placeOf: placeAmong(lines.map(({ n }) => `line ${n + 1}`)),
    notes: [],
  }
}

interface Item {
  /** As written, less the item's own indentation. */
  lines: [string, ...string[]]
  indent: number
  heading: string
  place: string
}

/**
 * One task for each outermost item that is not ticked, with the lines below it. Prose that stands apart is context for
 * every task, and so is a list with no boxes in a file that has some.
 */
export function readList(text: string): TaskReading {
  const parts = splitParts(text.replace(HIDDEN, (all) => all.replace(/[^\n]/g, '')).split('\n'))
  const lists = parts.filter((part) => typeof part !== 'string')
  const checklists = lists.filter((list) => list.some(({ lines }) => lines.some(hasBox)))
  const numbered = checklists.filter((list) => list.map(readItem).some(isSpecKitTask))
  const isSpecKit = 2 * numbered.flat().map(readItem).filter(isSpecKitTask).length > numbered.flat().length
  const taken = new Set(isSpecKit ? numbered : checklists.length > 0 ? checklists : lists)
  const context = parts.flatMap((part) =>
    typeof part === 'string' ? part : taken.has(part) ? [] : part.flatMap(({ lines }) => lines),
  )
  const items = [...taken].flat().map(readItem)
  const open = items.filter(({ isDone, prompt }) => !isDone && prompt)
  const done = items.filter(({ isDone }) => isDone)
  const buried = done.flatMap(({ lines }) => lines.slice(1).filter(isOpenBox)).length
  const hasSections = new Set(open.map(({ heading }) => heading)).size > 1
  const hasProse = context.some((line) => line.trim() && !HEADING.test(line) && !RULE.test(line))
  const notes = [
    done.length > 0 && `Left out ${count(done.length, 'ticked item')}, with what stands below.`,
    buried > 0 && `That includes ${count(buried, 'item')} with no tick.`,
    lists.length > taken.size &&
      `Took ${count(lists.length - taken.size, 'list')} with no ${isSpecKit ? 'task numbers' : 'boxes'} as context.`,
    isSpecKit && 'Read as a list of spec-kit: in order, with each run of [P] tasks at once.',
  ]
  const toPrompt = ({ prompt, heading }: { prompt: string; heading: string }) =>
    hasSections && heading ? `${prompt}\n\nListed under: ${heading}` : prompt
  return {
    data: {
      ...(hasProse && { context: context.join('\n').trim() }),
      tasks: isSpecKit
        ? orderSpecKit(open, context.join('\n')).map(({ id, dependsOn, ...item }) => ({
            id,
            prompt: toPrompt(item),
            dependsOn,
          }))
        : open.map((item) => ({ prompt: toPrompt(item) })),
    },
    placeOf: placeAmong(open.map(({ place }) => place)),
    notes: notes.filter((note) => note !== false),
  }
}

function readItem(item: Item) {
  const [first, ...below] = item.lines
  const [mark = '', tick] = CHECKBOX.exec(first) ?? BULLET.exec(first) ?? []
  const words = first.slice(mark.length)
  return { ...item, prompt: [words, ...below].join('\n').trim(), isDone: Boolean(tick) || STRUCK.test(words) }
}

/** Lines of prose and whole lists, in their order. */
function splitParts(lines: readonly string[]): (string | Item[])[] {
  const parts: (string | Item[])[] = []
  let [list, heading, isFenced]: [Item[], string, boolean] = [[], '', false]
  for (const [n, line] of lines.entries()) {
    const words = line.trimStart()
    const indent = line.slice(0, line.length - words.length).replaceAll('\t', '    ').length
    const above = list.at(-1)
    if (!isFenced && (!above || indent < above.indent + 2)) {
      if (isItem(words)) {
        if (!above) parts.push(list)
        list.push({ lines: [words], indent, heading, place: `line ${n + 1}` })
        continue
      }
      const isLabel = /:\W*$/.test(words) && hasBox(lines[n + 1] ?? '')
      const isParagraph = /^(\p{L}|\*\*)/u.test(words) && lines[n - 1]?.trim() === ''
      if (HEADING.test(words)) heading = words.replace(HEADING, '').trim()
      if (HEADING.test(words) || RULE.test(words) || isLabel || isParagraph) list = []
    }
    if (FENCE.test(line)) isFenced = !isFenced
    const item = list.at(-1)
    if (item) item.lines.push(line.slice(Math.min(item.indent, line.length - words.length)))
    else parts.push(line)
  }
  return parts
}

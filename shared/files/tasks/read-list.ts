import { count } from '../../text.ts'
import { placeAmong, type TaskReading } from './task-reading.ts'

const BULLET = /^(?:[-*+•]|\d+[.)])\s+/
const CHECKBOX = /^(?:(?:[-*+•]|\d+[.)])\s+)?\[([ xX]?)\](?:\s+|$)/
const HEADING = /^#{1,6}\s/
const FENCE = /^\s*(```|~~~)/

export const hasList = (text: string): boolean => text.split('\n').some((line) => isItem(line.trimStart()))

const isItem = (line: string) => BULLET.test(line) || CHECKBOX.test(line)

/** One task for each line. */
export function readLines(text: string): TaskReading {
  const lines = text.split('\n').flatMap((line, n) => (line.trim() ? { prompt: line.trim(), n } : []))
  return {
    data: { tasks: lines.map(({ prompt }) => ({ prompt })) },
    placeOf: placeAmong(lines.map(({ n }) => `line ${n + 1}`)),
    notes: [],
  }
}

/**
 * One task for each item at the list's margin that is not ticked, with the lines below it. Prose that stands apart is
 * context for every task.
 */
export function readList(text: string): TaskReading {
  const lines = dedent(
    text.replace(/<!--[\s\S]*?(-->|$)/g, (all, end) => (end ? all.replace(/[^\n]/g, '') : all)),
  )
  const items: { lines: string[]; isDone: boolean; place: string }[] = []
  const context: string[] = []
  let [current, isFenced] = [context, false]
  for (const [n, line] of lines.entries()) {
    if (!isFenced && isItem(line)) {
      const [mark = '', tick = ''] = CHECKBOX.exec(line) ?? BULLET.exec(line) ?? []
      current = [line.slice(mark.length)]
      items.push({ lines: current, isDone: tick.trim() !== '', place: `line ${n + 1}` })
      continue
    }
    const standsApart = HEADING.test(line) || (/^(\p{L}|---|\*\*)/u.test(line) && lines[n - 1]?.trim() === '')
    if (!isFenced && standsApart) current = context
    if (FENCE.test(line)) isFenced = !isFenced
    current.push(line)
  }
  const open = items.filter(({ isDone, lines }) => !isDone && lines.join('').trim())
  const done = items.filter(({ isDone }) => isDone).length
  const hasProse = context.some((line) => line.trim() && !HEADING.test(line))
  return {
    data: {
      ...(hasProse && { context: context.join('\n').trim() }),
      tasks: open.map(({ lines }) => ({ prompt: lines.join('\n').trim() })),
    },
    placeOf: placeAmong(open.map(({ place }) => place)),
    notes: done > 0 ? [`Left out ${count(done, 'ticked item')}, with what stands below.`] : [],
  }
}

/** Takes the list's own indentation off every line. */
function dedent(text: string): string[] {
  const lines = text.split('\n')
  const [margin = ''] = /^\s*/.exec(lines.find((line) => isItem(line.trimStart())) ?? '') ?? []
  return lines.map((line) => (line.startsWith(margin) ? line.slice(margin.length) : line))
}

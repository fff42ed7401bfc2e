import Anser from 'anser'
import type { CSSProperties } from 'react'

const ESC = '\u001b'
/** Titles, links and clipboard writes, and the choice of a character set. None of them is text. */
const NOT_TEXT = new RegExp(
  `${ESC}\\][^\u0007${ESC}\\n]*(?:\u0007|${ESC}\\\\)?|${ESC}[()][A-Z0-9]|\u0007`,
  'g',
)
/** Anser drops all but colours, so what a progress bar needs is put as single characters first. */
const [ERASE_REST, ERASE_LINE] = ['\u0001', '\u0002']

export interface Run {
  text: string
  style: CSSProperties
}

/** The standard colours are too dark to read here, so the first sixteen come from the style sheet. */
function colourOf(name: string | null, exact: string): string | undefined {
  if (!name) return undefined
  if (name === 'ansi-truecolor') return `rgb(${exact})`
  if (!name.startsWith('ansi-palette-')) return `var(--${name.replace('bright-', '')})`
  const n = Number(name.slice('ansi-palette-'.length))
  const level = (step: number) => (step % 6 === 0 ? 0 : 55 + 40 * (step % 6))
  const parts =
    n >= 232
      ? Array(3).fill(8 + 10 * (n - 232))
      : [36, 6, 1].map((size) => level(Math.floor((n - 16) / size)))
  return `rgb(${parts.join()})`
}

function styleOf({ fg, bg, fg_truecolor, bg_truecolor, decorations }: Anser.AnserJsonEntry): CSSProperties {
  const background = bg?.endsWith('black') ? undefined : colourOf(bg, bg_truecolor)
  return {
    color: background?.startsWith('var') ? '#000' : colourOf(fg, fg_truecolor),
    background,
    fontWeight: decorations.includes('bold') ? 700 : undefined,
    fontStyle: decorations.includes('italic') ? 'italic' : undefined,
    textDecoration: decorations.includes('underline') ? 'underline' : undefined,
    opacity: decorations.includes('dim') ? 0.7 : undefined,
  }
}

/** What a terminal would show of the output, as runs of one style. The cursor moves within a line only. */
export function readAnsi(output: string): Run[] {
  const text = output
    .replace(NOT_TEXT, '')
    .replace(new RegExp(`${ESC}\\[[01]?G`, 'g'), '\r')
    .replace(new RegExp(`${ESC}\\[([02]?)K`, 'g'), (_, kind) => (kind === '2' ? ERASE_LINE : ERASE_REST))
  const runs: Run[] = []
  let line: (Run | undefined)[] = []
  let column = 0
  function endLine(): void {
    for (const cell of line) {
      const last = runs.at(-1)
      if (last && last.style === (cell?.style ?? last.style)) last.text += cell?.text ?? ' '
      else runs.push(cell ?? { text: ' ', style: {} })
    }
    line = []
    column = 0
  }

  for (const entry of Anser.ansiToJson(text, { use_classes: true, remove_empty: true })) {
    const style = styleOf(entry)
    for (const character of entry.content) {
      if (character === '\r') column = 0
      else if (character === '\b') column = Math.max(0, column - 1)
      else if (character === ERASE_REST) line = line.slice(0, column)
      else if (character === ERASE_LINE) line = []
      else if (character === '\n') {
        line.push({ text: character, style })
        endLine()
      } else if (character >= ' ' || character === '\t') line[column++] = { text: character, style }
    }
  }
  endLine()
  return runs
}

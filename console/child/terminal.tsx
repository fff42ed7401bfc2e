import Anser from 'anser'
import { type CSSProperties, memo } from 'react'
import { Scroller } from '../ui/notices.tsx'

const SHOWN_LENGTH = 100_000
const ESC = '\u001b'
/** Titles, links and clipboard writes, and the choice of a character set. None of them is text. */
const NOT_TEXT = new RegExp(
  `${ESC}\\][^\u0007${ESC}\\n]*(?:\u0007|${ESC}\\\\)?|${ESC}[()][A-Z0-9]|\u0007`,
  'g',
)
/** Progress bars draw a line again by going back to its start. */
const LINE_START = new RegExp(`\\r|${ESC}\\[[01]?G`)

/** The standard colours are too dark to read here, so the first sixteen come from the style sheet. */
function colourOf(name: string | null, exact: string | null): string | undefined {
  const [, index] = /^ansi-palette-(\d+)$/.exec(name ?? '') ?? []
  if (!name || exact) return exact ? `rgb(${exact})` : undefined
  if (!index) return `var(--${name.replace('bright-', '')})`
  const n = Number(index)
  const level = (step: number) => (step % 6 === 0 ? 0 : 55 + 40 * (step % 6))
  const parts =
    n >= 232
      ? Array(3).fill(8 + 10 * (n - 232))
      : [36, 6, 1].map((size) => level(Math.floor((n - 16) / size)))
  return `rgb(${parts.join()})`
}

function styleOf({ fg, bg, fg_truecolor, bg_truecolor, decorations }: Anser.AnserJsonEntry): CSSProperties {
  const background = colourOf(bg, bg === 'ansi-truecolor' ? bg_truecolor : null)
  const isOnLight = background?.startsWith('var') && !bg.endsWith('black')
  return {
    color: isOnLight ? '#000' : colourOf(fg, fg === 'ansi-truecolor' ? fg_truecolor : null),
    background: bg?.endsWith('black') ? undefined : background,
    fontWeight: decorations.includes('bold') ? 700 : undefined,
    fontStyle: decorations.includes('italic') ? 'italic' : undefined,
    textDecoration: decorations.includes('underline') ? 'underline' : undefined,
    opacity: decorations.includes('dim') ? 0.7 : undefined,
  }
}

/** Output with its ANSI colours, as text nodes alone. It stays at its end as it grows, unless it is scrolled back. */
export const Terminal = memo(
  ({ label, text, hasHeading }: { label: string; text: string; hasHeading?: boolean }) => {
    const lines = text.slice(-SHOWN_LENGTH).replace(NOT_TEXT, '').trimEnd().split('\n')
    const drawn = lines.map((line) => line.split(LINE_START).findLast(Boolean) ?? '').join('\n')
    const runs = Anser.ansiToJson(drawn, { use_classes: true, remove_empty: true })
    return (
      <div className="terminal">
        {hasHeading && <p className="heading">{label}</p>}
        <Scroller label={label} className="screen">
          <pre>
            {text.length > SHOWN_LENGTH && (
              <i>Earlier output is left out here; "oxfleet logs" has it.{'\n'}</i>
            )}
            {[...runs.entries()].map(([n, run]) => (
              <span key={n} style={styleOf(run)}>
                {run.content}
              </span>
            ))}
          </pre>
        </Scroller>
      </div>
    )
  },
)

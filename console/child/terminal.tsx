import { memo } from 'react'
import { Scroller } from '../ui/notices.tsx'
import { readAnsi } from './read-ansi.ts'

const SHOWN_LENGTH = 100_000

/** Output as text nodes alone. It stays at its end as it grows, unless it is scrolled back. */
export const Terminal = memo(
  ({ label, text, hasHeading }: { label: string; text: string; hasHeading?: boolean }) => (
    <div className="terminal">
      {hasHeading && <p className="heading">{label}</p>}
      <Scroller label={label} className="screen">
        <pre>
          {text.length > SHOWN_LENGTH && <i>Earlier output is left out here; "oxfleet logs" has it.{'\n'}</i>}
          {[...readAnsi(text.slice(-SHOWN_LENGTH)).entries()].map(([n, { text, style }]) => (
            <span key={n} style={style}>
              {text}
            </span>
          ))}
        </pre>
      </Scroller>
    </div>
  ),
)

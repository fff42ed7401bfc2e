import { Check, CircleSlash, LoaderCircle, X } from 'lucide-react'
import { memo } from 'react'
import { Fold } from '../ui/controls.tsx'
import { Scroller } from '../ui/notices.tsx'
import type { Tone } from '../ui/state.tsx'
import { readAnsi } from './read-ansi.ts'
import type { ToolCall } from './story.ts'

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

const LOOKS = {
  running: [LoaderCircle, 'active'],
  completed: [Check, 'good'],
  error: [X, 'bad'],
  interrupted: [CircleSlash, 'idle'],
} as const satisfies Record<string, [unknown, Tone]>

export function Status({ status }: { status: keyof typeof LOOKS }) {
  const [Icon, tone] = LOOKS[status]
  return (
    <Icon
      className={status === 'running' ? 'toned spins' : 'toned'}
      data-tone={tone}
      role="img"
      aria-label={status}
    />
  )
}

export function Tool({ call, printed, isLive }: { call: ToolCall; printed: string; isLive: boolean }) {
  const { tool, title, status, output, exitCode } = call
  const text = status === 'error' ? [printed, output].filter(Boolean).join('\n') : printed || output
  const heading = (
    <>
      <Status status={status === 'running' && !isLive ? 'interrupted' : exitCode ? 'error' : status} />
      <strong>{tool}</strong>
      <code className="cut muted" title={title}>
        {title}
      </code>
      {Boolean(exitCode) && <span className="muted small">exit code {exitCode}</span>}
    </>
  )
  return (
    <Fold heading={heading} startsOpen={printed !== '' || status === 'error'}>
      <Terminal label={`Output of ${tool}`} text={text || '(no output)'} />
    </Fold>
  )
}

import { Check, CircleSlash, LoaderCircle, X } from 'lucide-react'
import { Fold } from '../ui/fold.tsx'
import type { Tone } from '../ui/state.tsx'
import type { ToolCall } from './story.ts'
import { Terminal } from './terminal.tsx'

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

export function Tool({
  call: { tool, title, status, output, exitCode },
  printed,
  isLive,
}: {
  call: ToolCall
  printed: string
  isLive: boolean
}) {
  const text = status === 'error' ? [printed, output].filter(Boolean).join('\n') : printed || output
  const heading = (
    <>
      <Status status={status === 'running' && !isLive ? 'interrupted' : status} />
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

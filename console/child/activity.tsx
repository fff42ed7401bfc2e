import { Dot, Save } from 'lucide-react'
import { memo, useState } from 'react'
import { isFinal, type State } from '../../shared/contracts/phases.ts'
import { Button } from '../ui/controls.tsx'
import { formatTime } from '../ui/format.ts'
import { Markdown } from '../ui/markdown.tsx'
import { useFollowEnd } from '../ui/use-scroll.ts'
import type { Entry, Story } from './story.ts'
import { Terminal, Tool } from './tool.tsx'

const Checkpoint = ({ digest, at }: { digest: string; at: string }) => (
  <p className="mark row muted small">
    <Save />
    <span className="grow">
      Checkpoint <code title={digest}>{digest.replace('sha256:', '').slice(0, 8)}</code>
    </span>
    <time>{formatTime(at)}</time>
  </p>
)

const PAGE = 300
const PHASES = { setup: 'Setup', harness: 'Harness', validate: 'Validation' }

export function Activity({ story: { entries, runningSince }, state }: { story: Story; state: State }) {
  const [most, setMost] = useState(PAGE)
  useFollowEnd(!isFinal(state) && entries)
  return (
    <section className="stack" aria-label="Activity">
      <h2>Activity</h2>
      {entries.length === 0 && (
        <p className="muted">{isFinal(state) ? 'It ended before a harness ran.' : 'Nothing has run yet.'}</p>
      )}
      {entries.length > most && (
        <Button onClick={() => setMost(most + PAGE)}>Show earlier steps ({entries.length - most})</Button>
      )}
      {entries.slice(-most).map((entry) => (
        <EntryView
          key={entry.id}
          entry={entry}
          isLive={entry.id > (runningSince ?? entry.id)}
          isOver={isFinal(state)}
        />
      ))}
    </section>
  )
}

const EntryView = memo(({ entry, isLive, isOver }: { entry: Entry; isLive: boolean; isOver: boolean }) => {
  switch (entry.kind) {
    case 'text':
      return <Markdown>{entry.text}</Markdown>
    case 'tool':
      return <Tool call={entry.call} printed={entry.printed} isLive={isLive} />
    case 'terminal':
      return <Terminal label={PHASES[entry.phase]} text={entry.text} hasHeading />
    case 'checkpoint':
      return <Checkpoint digest={entry.digest} at={entry.at} />
    case 'message':
      return (
        <div className="said">
          <p className="typed">{entry.text}</p>
          <p className="muted small">
            {entry.isTold
              ? 'Added to its conversation'
              : isOver
                ? 'Not delivered: the child ended first'
                : 'Waiting for the harness'}
          </p>
        </div>
      )
    case 'note':
      return (
        <p className="mark row muted small">
          <Dot /> <span className="grow">{entry.text}</span> <time>{formatTime(entry.at)}</time>
        </p>
      )
  }
})

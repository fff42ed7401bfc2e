import { GitMerge } from 'lucide-react'
import { useState } from 'react'
import { describeLandingState, type LandingView } from '../../shared/contracts/landing.ts'
import { clip } from '../../shared/text/text.ts'
import { refresh, send, useGet } from '../client/request.ts'
import { Button, InsideLink } from './controls.tsx'
import { Dialog } from './dialog.tsx'
import { withoutAnsi } from './format.ts'

const POLL_MS = 2000

const useLandings = (path: string): LandingView[] =>
  useGet<{ items: LandingView[] }>(path, POLL_MS).data?.items ?? []

/** `path` is that of a dispatch or of a child. `children` says what landing it means. */
export function LandButton({ path, watched, children }: { path: string; watched: string; children: string }) {
  const [isAsking, setAsking] = useState(false)
  return (
    <>
      <Button onClick={() => setAsking(true)}>
        <GitMerge /> Land
      </Button>
      {isAsking && (
        <Dialog
          title="Land this work?"
          action="Land it"
          onClose={() => setAsking(false)}
          onSubmit={() => send('POST', `${path}/land`).then(() => refresh(watched))}
        >
          <p>{children}</p>
          <p>
            Its base branch moves only to files that have passed validation, and a conflict goes back to its
            author.
          </p>
        </Dialog>
      )}
    </>
  )
}

export function Landings({ path }: { path: string }) {
  const items = useLandings(path)
  if (items.length === 0) return null
  const landed = items.filter(({ state }) => state === 'landed').length
  const shown = items.filter(({ state }) => items.length === 1 || (state !== 'landed' && state !== 'queued'))
  return (
    <section className="card stack tight" aria-label="Landing">
      <h2>
        Landing on {items[0]?.target}{' '}
        <span className="muted">
          {landed} of {items.length}
        </span>
      </h2>
      {shown.map((item) => (
        <p key={item.childId} className="typed small">
          <InsideLink to={`/child/${item.childId}`}>{clip(item.title, 80)}</InsideLink>:{' '}
          {withoutAnsi(clip(describeLandingState(item), 1000))}
        </p>
      ))}
    </section>
  )
}

import { useMutation } from '@tanstack/react-query'
import { GitMerge } from 'lucide-react'
import { useState } from 'react'
import { describeLandingState, type LandingState, type LandingView } from '../../shared/contracts/landing.ts'
import { clip, count } from '../../shared/text/text.ts'
import { refresh, send, useGet } from '../client/request.ts'
import { Button, InsideLink } from './controls.tsx'
import { Dialog } from './dialog.tsx'
import { nameOfRepository, withoutAnsi } from './format.ts'
import { Problem } from './notices.tsx'

const POLL_MS = 2000
const SHOWN = 30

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

/** `isQueue`: they are all that have yet to land, on any branch. */
export function Landings({ path, isQueue }: { path: string; isQueue?: boolean }) {
  const all = useLandings(path)
  const moving = useMutation({
    mutationFn: ({ childId }: LandingView) => send('POST', `/chat/children/${childId}/fast-forward`),
    onSuccess: () => refresh(path),
  })
  const branchOf = ({ repository, target }: LandingView) => `${target} of ${repository}`
  return [...new Set(all.map(branchOf))].map((branch) => {
    const items = all.filter((item) => branchOf(item) === branch)
    const inState = (wanted: LandingState) => items.filter(({ state }) => state === wanted)
    const [staged] = inState('staged')
    const shown = items.filter(
      ({ state }) =>
        state !== 'staged' && (isQueue || items.length === 1 || (state !== 'landed' && state !== 'queued')),
    )
    return (
      <section key={branch} className="card stack tight" aria-label="Landing">
        <h2>
          Landing on {items[0]?.target}{' '}
          <span className="muted">
            {isQueue
              ? `${items.length} for ${nameOfRepository(items[0]?.repository ?? '')}`
              : `${inState('landed').length} of ${items.length}`}
          </span>
        </h2>
        {staged && (
          <div className="row wrap">
            <p className="grow small">
              {count(inState('staged').length, 'result has', 'results have')} passed. {staged.target} is
              checked out, so its files change only when you say so.
            </p>
            <Button kind="primary" disabled={moving.isPending} onClick={() => moving.mutate(staged)}>
              Update the checkout
            </Button>
          </div>
        )}
        {staged && moving.variables && branchOf(moving.variables) === branch && (
          <Problem error={moving.error} />
        )}
        {shown.slice(0, SHOWN).map((item) => (
          <p key={item.childId} className="typed small">
            <InsideLink to={`/child/${item.childId}`}>{clip(item.title, 80)}</InsideLink>:{' '}
            {withoutAnsi(clip(describeLandingState(item), 1000))}
          </p>
        ))}
        {shown.length > SHOWN && <p className="muted small">and {shown.length - SHOWN} more</p>}
      </section>
    )
  })
}

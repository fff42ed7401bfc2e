import { useState } from 'react'
import type { ChildFacts } from '../../shared/contracts/events.ts'
import { verbFor } from '../../shared/lifecycle/blockers.ts'
import { send } from '../client/request.ts'
import { Dialog } from '../ui/dialog.tsx'

/** The buttons for a child that waits for the operator's word. */
export function Approval({ path, facts: { blockedBy, attempt } }: { path: string; facts: ChildFacts }) {
  const [asked, setAsked] = useState<'approve' | 'accept' | 'reject'>()
  if (blockedBy?.code !== 'needs_approval') return null
  const onClose = () => setAsked(undefined)
  const button = (verb: typeof asked, label: string, kind = 'primary') => (
    <button type="button" className={`button ${kind}`} onClick={() => setAsked(verb)}>
      {label}
    </button>
  )
  return (
    <>
      {verbFor(blockedBy) === 'approve' ? (
        button('approve', 'Approve')
      ) : (
        <>
          {button('reject', 'Send back', '')}
          {button('accept', 'Accept')}
        </>
      )}
      {asked === 'approve' && (
        <Dialog
          title="Approve this production action?"
          action="Approve it"
          onClose={onClose}
          onSubmit={() => send('POST', `${path}/approve`)}
        >
          <p>It starts as soon as there is room, and you are asked again before any retry.</p>
        </Dialog>
      )}
      {asked === 'accept' && (
        <Dialog
          title="Accept this work?"
          action="Accept it"
          onClose={onClose}
          onSubmit={() => send('POST', `${path}/accept`, { attempt })}
        >
          <p>The child completes, its changes are published, and the tasks that depend on it start.</p>
        </Dialog>
      )}
      {asked === 'reject' && (
        <Dialog
          title="Send this work back?"
          action="Send it back"
          onClose={onClose}
          onSubmit={(form) => send('POST', `${path}/reject`, { attempt, reason: form.get('reason') })}
        >
          <label className="field">
            What its next attempt should do
            <textarea className="input" name="reason" rows={4} required />
          </label>
        </Dialog>
      )}
    </>
  )
}

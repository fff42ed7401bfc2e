import { RotateCw } from 'lucide-react'
import { useState } from 'react'
import { Link, useLocation } from 'wouter'
import type { ChildFacts } from '../../shared/contracts/events.ts'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { verbFor } from '../../shared/lifecycle/blockers.ts'
import { newId, send } from '../client/request.ts'
import { Button, LongField } from '../ui/controls.tsx'
import { Dialog } from '../ui/dialog.tsx'
import type { Story } from './story.ts'

/** The buttons for a child that waits for the operator's word. */
export function Approval({ path, facts: { blockedBy, attempt } }: { path: string; facts: ChildFacts }) {
  const [asked, setAsked] = useState<'approve' | 'accept' | 'reject'>()
  if (blockedBy?.code !== 'needs_approval') return null
  const onClose = () => setAsked(undefined)
  return (
    <>
      {verbFor(blockedBy) === 'approve' ? (
        <Button kind="primary" onClick={() => setAsked('approve')}>
          Approve
        </Button>
      ) : (
        <>
          <Button onClick={() => setAsked('reject')}>Send back</Button>
          <Button kind="primary" onClick={() => setAsked('accept')}>
            Accept
          </Button>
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
          <LongField label="What its next attempt should do" name="reason" rows={4} required />
        </Dialog>
      )}
    </>
  )
}

/** A sub-task is retried through its parent, and a child that was continued through its continuation. */
export function Retry({ path, child: { parentId, continuedBy } }: { path: string; child: Story['child'] }) {
  const [, navigate] = useLocation()
  const [key, setKey] = useState<string>()
  async function retry(form: FormData): Promise<void> {
    const message = String(form.get('message')).trim() || undefined
    navigate(`/d/${(await send<DispatchReceipt>('POST', `${path}/retry`, { message }, key)).id}`)
  }
  const other = continuedBy ?? parentId
  if (other) {
    return (
      <Link className="button" to={`/child/${other}`}>
        {continuedBy ? 'Open its continuation' : 'Open its parent'}
      </Link>
    )
  }
  return (
    <>
      <Button onClick={() => setKey(newId())}>
        <RotateCw /> Retry
      </Button>
      {key && (
        <Dialog
          title="Continue this child?"
          action="Continue it"
          onClose={() => setKey(undefined)}
          onSubmit={retry}
        >
          <p>It goes on from its last checkpoint, in a new dispatch that shares this one's ceiling.</p>
          <LongField label="What it should do differently" name="message" rows={4} />
        </Dialog>
      )}
    </>
  )
}

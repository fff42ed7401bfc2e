import { RotateCw } from 'lucide-react'
import { useState } from 'react'
import { Link, useLocation } from 'wouter'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { newId, send } from '../client/request.ts'
import { Dialog } from '../ui/dialog.tsx'
import type { Story } from './story.ts'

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
      <button type="button" className="button" onClick={() => setKey(newId())}>
        <RotateCw /> Retry
      </button>
      {key && (
        <Dialog
          title="Continue this child?"
          action="Continue it"
          onClose={() => setKey(undefined)}
          onSubmit={retry}
        >
          <p>It goes on from its last checkpoint, in a new dispatch that shares this one's ceiling.</p>
          <label className="field">
            What it should do differently
            <textarea className="input" name="message" rows={4} />
          </label>
        </Dialog>
      )}
    </>
  )
}

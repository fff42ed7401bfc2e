import { RotateCw } from 'lucide-react'
import { useState } from 'react'
import { useLocation } from 'wouter'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { newId, send } from '../client/request.ts'
import { Dialog } from '../ui/dialog.tsx'

export function Retry({ path }: { path: string }) {
  const [, navigate] = useLocation()
  const [key, setKey] = useState<string>()
  async function retry(form: FormData): Promise<void> {
    const message = String(form.get('message')).trim() || undefined
    navigate(`/d/${(await send<DispatchReceipt>('POST', `${path}/retry`, { message }, key)).id}`)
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

import { CircleStop, Hourglass, Play, SlidersHorizontal } from 'lucide-react'
import { useState } from 'react'
import { useLocation } from 'wouter'
import type { Overview } from '../../shared/contracts/overview.ts'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { isFinal } from '../../shared/lifecycle.ts'
import { newKey, send } from '../client/request.ts'
import { Dialog } from '../ui/dialog.tsx'

export function Controls({ overview: { dispatch, resumedBy } }: { overview: Overview }) {
  const [, navigate] = useLocation()
  const [open, setOpen] = useState<'budgets' | 'drain' | 'cancel' | 'resume'>()
  const [key] = useState(newKey)
  const path = `/chat/dispatches/${dispatch.id}`
  const isLive = !isFinal(dispatch.state)
  const onClose = () => setOpen(undefined)

  /** Only what was changed is sent, since naming a ceiling is what allows a higher concurrency. */
  const changesIn = (form: FormData) =>
    Object.fromEntries(
      (['concurrency', 'costCeilingUsd'] as const).flatMap((name) => {
        const value = Number(form.get(name))
        const isRaising = name === 'costCeilingUsd' && Number(form.get('concurrency')) > dispatch.concurrency
        return value !== dispatch[name] || isRaising ? [[name, value]] : []
      }),
    )
  async function resume(form: FormData): Promise<void> {
    navigate(`/d/${(await send<DispatchReceipt>('POST', `${path}/resume`, changesIn(form), key)).id}`)
  }

  return (
    <>
      {isLive && (
        <button type="button" className="button" onClick={() => setOpen('budgets')}>
          <SlidersHorizontal /> Budgets
        </button>
      )}
      {isLive && !dispatch.cancelMode && (
        <button type="button" className="button" onClick={() => setOpen('drain')}>
          <Hourglass /> Drain
        </button>
      )}
      {isLive && dispatch.cancelMode !== 'checkpoint' && (
        <button type="button" className="button danger" onClick={() => setOpen('cancel')}>
          <CircleStop /> Cancel
        </button>
      )}
      {!isLive && dispatch.state !== 'completed' && !resumedBy && (
        <button type="button" className="button primary" onClick={() => setOpen('resume')}>
          <Play /> Resume
        </button>
      )}

      {open === 'budgets' && (
        <Dialog
          title="Budgets"
          action="Save"
          onClose={onClose}
          onSubmit={(form) => send('PATCH', path, changesIn(form))}
        >
          <BudgetFields dispatch={dispatch} />
          <p className="muted small">
            A lower concurrency stops no running child. A higher ceiling lets blocked ones go on.
          </p>
        </Dialog>
      )}
      {open === 'resume' && (
        <Dialog title="Resume this dispatch?" action="Resume the rest" onClose={onClose} onSubmit={resume}>
          <p>
            Its unfinished children go on from their checkpoints, in a new dispatch that shares this one's
            ceiling.
          </p>
          <BudgetFields dispatch={dispatch} />
        </Dialog>
      )}
      {open === 'drain' && (
        <Dialog
          title="Drain this dispatch?"
          action="Drain it"
          onClose={onClose}
          onSubmit={() => send('POST', `${path}/cancel`, { mode: 'drain' })}
        >
          <p>Running children finish, and the others are cancelled. You can resume those later.</p>
        </Dialog>
      )}
      {open === 'cancel' && (
        <Dialog
          title="Cancel this dispatch?"
          action="Cancel it"
          onClose={onClose}
          onSubmit={() => send('POST', `${path}/cancel`)}
        >
          <p>Running children save their work and stop. You can resume them later.</p>
        </Dialog>
      )}
    </>
  )
}

const BudgetFields = ({ dispatch }: { dispatch: DispatchReceipt }) => (
  <div className="pair">
    <label className="field">
      Concurrency
      <input
        className="input"
        name="concurrency"
        type="number"
        min={1}
        required
        defaultValue={dispatch.concurrency}
      />
    </label>
    <label className="field">
      Cost ceiling in dollars
      <input
        className="input"
        name="costCeilingUsd"
        type="number"
        min={0}
        step="any"
        required
        defaultValue={dispatch.costCeilingUsd}
      />
    </label>
  </div>
)

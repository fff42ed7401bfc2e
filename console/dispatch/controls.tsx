import { CircleStop, Hourglass, Play, SlidersHorizontal } from 'lucide-react'
import { useState } from 'react'
import { useLocation } from 'wouter'
import { isFinal } from '../../shared/contracts/phases.ts'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { newId, send } from '../client/request.ts'
import { Button, Field } from '../ui/controls.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { LandButton } from '../ui/landing.tsx'
import { totalOf } from '../ui/state.tsx'

export function Controls({ dispatch }: { dispatch: DispatchReceipt }) {
  const [, navigate] = useLocation()
  const [open, setOpen] = useState<'budgets' | 'drain' | 'cancel' | 'resume' | 'unpause'>()
  const [key] = useState(newId)
  const path = `/chat/dispatches/${dispatch.id}`
  const isLive = !isFinal(dispatch.state)
  const onClose = () => setOpen(undefined)

  /** Only what the user edited is sent, so that nobody else's change is undone. */
  function changesIn(form: FormData) {
    const edited = (name: string) =>
      form.get(name) === form.get(`${name} was`) ? undefined : Number(form.get(name))
    const concurrency = edited('concurrency')
    // A higher concurrency needs the ceiling to have been named.
    const isRaising = concurrency !== undefined && concurrency > dispatch.concurrency
    return {
      concurrency,
      costCeilingUsd: edited('costCeilingUsd') ?? (isRaising ? dispatch.costCeilingUsd : undefined),
    }
  }
  async function resume(form: FormData): Promise<void> {
    navigate(`/d/${(await send<DispatchReceipt>('POST', `${path}/resume`, changesIn(form), key)).id}`)
  }

  return (
    <>
      {(isLive || dispatch.counts.completed > 0) && (
        <LandButton path={path} watched={`/fleet/landings?dispatchId=${dispatch.id}`}>
          Each result lands, also those that are still to come. Work with a concern about its checks waits for
          you to land it by itself.
        </LandButton>
      )}
      {isLive && dispatch.pausedBy && (
        <Button kind="primary" onClick={() => setOpen('unpause')}>
          <Play /> Go on
        </Button>
      )}
      {isLive && (
        <Button onClick={() => setOpen('budgets')}>
          <SlidersHorizontal /> Budgets
        </Button>
      )}
      {isLive && !dispatch.cancelMode && (
        <Button onClick={() => setOpen('drain')}>
          <Hourglass /> Drain
        </Button>
      )}
      {isLive && dispatch.cancelMode !== 'checkpoint' && (
        <Button kind="danger" onClick={() => setOpen('cancel')}>
          <CircleStop /> Cancel
        </Button>
      )}
      {!isLive && dispatch.state !== 'completed' && totalOf(dispatch.counts) > 0 && !dispatch.resumedBy && (
        <Button kind="primary" onClick={() => setOpen('resume')}>
          <Play /> Resume
        </Button>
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
      {open === 'unpause' && (
        <Dialog
          title="Go on despite the failures?"
          action="Start the rest"
          onClose={onClose}
          onSubmit={() => send('POST', `${path}/unpause`)}
        >
          <p>It is paused again if as many more fail in a row.</p>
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

function BudgetFields({ dispatch }: { dispatch: DispatchReceipt }) {
  const [{ concurrency, costCeilingUsd }] = useState(dispatch)
  return (
    <div className="pair">
      <input type="hidden" name="concurrency was" value={concurrency} />
      <input type="hidden" name="costCeilingUsd was" value={costCeilingUsd} />
      <Field
        label="Concurrency"
        name="concurrency"
        type="number"
        min={1}
        required
        defaultValue={concurrency}
      />
      <Field
        label="Cost ceiling in dollars"
        name="costCeilingUsd"
        type="number"
        min={0}
        step="any"
        required
        defaultValue={costCeilingUsd}
      />
    </div>
  )
}

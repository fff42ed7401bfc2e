import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useEffect, useId, useRef } from 'react'
import { Button } from './controls.tsx'
import { Problem } from './notices.tsx'

/** What `onSubmit` gives when the form has another step. */
export const STAY = Symbol('stay')

interface Props {
  title: string
  /** The words on the button that does it. */
  action: string
  onSubmit(form: FormData): Promise<unknown>
  onClose(): void
  children: ReactNode
}

/** A modal form. It closes when its action has succeeded, and stays to say why when it has not. */
export function Dialog({ title, action, onSubmit, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null)
  const titleId = useId()
  const submit = useMutation({
    mutationFn: onSubmit,
    onSuccess: (result) => result === STAY || dialog.current?.close(),
  })
  useEffect(() => {
    if (dialog.current?.open) return
    dialog.current?.showModal()
    dialog.current
      ?.querySelector<HTMLElement>('input:not([type=hidden]), textarea, select, [type=submit]')
      ?.focus()
  }, [])
  return (
    <dialog ref={dialog} className="dialog" aria-labelledby={titleId} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault()
          if (!submit.isPending) submit.mutate(new FormData(event.currentTarget))
        }}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) =>
          key === 'Enter' && (ctrlKey || metaKey) && currentTarget.requestSubmit()
        }
      >
        <h2 id={titleId}>{title}</h2>
        {children}
        <Problem error={submit.error} />
        <footer>
          <Button onClick={() => dialog.current?.close()}>Back</Button>
          <button type="submit" className="button primary" disabled={submit.isPending}>
            {action}
          </button>
        </footer>
      </form>
    </dialog>
  )
}

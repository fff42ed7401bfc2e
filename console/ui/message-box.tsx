import { Button } from './controls.tsx'
import './message-box.css'
import { useMutation } from '@tanstack/react-query'
import { ArrowUp, Square } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import { newId } from '../client/request.ts'
import { useStored } from '../client/storage.ts'
import { Problem } from './notices.tsx'

interface Props {
  /** What is typed is kept under this name until it has been sent. */
  name: string
  label: string
  /** The same text has the same id until it has been sent, so sending it again after a lost answer does no harm. */
  onSend(message: { id: string; content: string }): Promise<unknown>
  /** While it is given, the button stops and nothing can be sent. */
  onStop?: (() => Promise<unknown>) | undefined
  isDisabled?: boolean
  /** It takes the focus when it appears and when a reply starts or ends, unless that would bring up a keyboard. */
  takesFocus?: boolean
  /** It goes away, once it holds nothing that was typed. */
  isClosed?: boolean
  above?: ReactNode
  beside?: ReactNode
}

/** Enter sends, and Shift-Enter starts a line. */
export function MessageBox(props: Props) {
  const { name, label, onSend, onStop, isDisabled, takesFocus, isClosed, above, beside } = props
  const [text, setText] = useStored(`message ${name}`, '')
  const [unconfirmed, setUnconfirmed] = useStored<{ id: string; content: string } | undefined>(
    `sent ${name}`,
    undefined,
  )
  const field = useRef<HTMLTextAreaElement>(null)
  const sending = useMutation({
    mutationFn(content: string) {
      const message = unconfirmed?.content === content ? unconfirmed : { id: newId(), content }
      setUnconfirmed(message)
      setText('')
      return onSend(message)
    },
    onSuccess: () => setUnconfirmed(undefined),
    onError: (_, content) => setText([content, text].filter(Boolean).join('\n')),
  })
  const mode = onStop ? 'stop' : 'send'
  useEffect(() => {
    const isFree = document.activeElement?.matches('body, h1, .item')
    if (mode && takesFocus && isFree && matchMedia('(pointer: fine)').matches) {
      field.current?.focus({ preventScroll: true })
    }
  }, [mode, takesFocus])
  const stopping = useMutation({ mutationFn: async () => onStop?.() })
  const canSend = text.trim() !== '' && !onStop && !isDisabled && !isClosed && !sending.isPending
  if (isClosed && !text) return null

  return (
    <div className="dock stack tight">
      {above}
      <Problem error={sending.error ?? stopping.error} />
      <form
        className="message-box"
        onSubmit={(event) => {
          event.preventDefault()
          if (canSend) sending.mutate(text)
        }}
      >
        <textarea
          ref={field}
          aria-label={label}
          placeholder={label}
          rows={2}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (event.key === 'Escape' && onStop) stopping.mutate()
            if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return
            event.preventDefault()
            event.currentTarget.form?.requestSubmit()
          }}
        />
        <div className="row">
          <span className="grow cut muted small">{beside}</span>
          {onStop ? (
            <Button key="stop" onClick={() => stopping.mutate()}>
              <Square /> Stop
            </Button>
          ) : (
            <button
              key="send"
              type="submit"
              className="button primary icon"
              aria-label="Send"
              disabled={!canSend}
            >
              <ArrowUp />
            </button>
          )}
        </div>
      </form>
    </div>
  )
}

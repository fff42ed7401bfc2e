import './message-box.css'
import { useMutation } from '@tanstack/react-query'
import { ArrowUp, Square } from 'lucide-react'
import type { ReactNode } from 'react'
import { useStored } from '../client/storage.ts'
import { Problem } from './notices.tsx'

interface Props {
  /** What is typed is kept under this name until it has been sent. */
  name: string
  label: string
  onSend(content: string): Promise<unknown>
  /** While it is given, the button stops and nothing can be sent. */
  onStop?: (() => Promise<unknown>) | undefined
  isDisabled?: boolean
  above?: ReactNode
  beside?: ReactNode
}

/** Enter sends, and Shift-Enter starts a line. */
export function MessageBox({ name, label, onSend, onStop, isDisabled, above, beside }: Props) {
  const [text, setText] = useStored(`message ${name}`, '')
  const sending = useMutation({
    mutationFn: (content: string) => {
      setText('')
      return onSend(content)
    },
    onError: (_, content) => setText([content, text].filter(Boolean).join('\n')),
  })
  const stopping = useMutation({ mutationFn: async () => onStop?.() })
  const canSend = text.trim() !== '' && !onStop && !isDisabled && !sending.isPending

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
            <button key="stop" type="button" className="button" onClick={() => stopping.mutate()}>
              <Square /> Stop
            </button>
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

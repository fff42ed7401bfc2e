import { useEffect, useEffectEvent } from 'react'

/** The second click of a double click, or a held Enter, would hit whatever button the first has put there. */
export function ignoreRepeats(): void {
  function ignore(event: Event): void {
    event.preventDefault()
    event.stopPropagation()
  }
  const isOnControl = ({ target }: Event) =>
    target instanceof Element && target.closest('button, .button, input')
  addEventListener(
    'click',
    (event) =>
      event.detail > 1 && isOnControl(event) && !(event.target instanceof HTMLInputElement) && ignore(event),
    true,
  )
  addEventListener(
    'keydown',
    (event) => event.repeat && event.key === 'Enter' && isOnControl(event) && ignore(event),
    true,
  )
}

/** Keys that work anywhere on a page, but not in a field or under a dialog. */
export function useKeys(actions: Record<string, (() => void) | false | undefined>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const { key, target, ctrlKey, metaKey, altKey } = event
    const act = actions[key]
    const isTyping = target instanceof Element && target.matches('input, textarea, select')
    if (!act || isTyping || ctrlKey || metaKey || altKey || document.querySelector('dialog[open]')) return
    event.preventDefault()
    act()
  })
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event)
    addEventListener('keydown', listener)
    return () => removeEventListener('keydown', listener)
  }, [])
}

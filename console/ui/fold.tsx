import { type ReactNode, useState } from 'react'

/**
 * One line that opens. It follows `startsOpen` until the reader has chosen, and draws what it holds only while open.
 */
export function Fold({
  heading,
  startsOpen,
  children,
}: {
  heading: ReactNode
  startsOpen: boolean
  children: ReactNode
}) {
  const [choice, setChoice] = useState<boolean>()
  const isOpen = choice ?? startsOpen
  return (
    <details
      className="fold"
      open={isOpen}
      onToggle={({ currentTarget: { open } }) => open !== isOpen && setChoice(open)}
    >
      <summary className="row">{heading}</summary>
      {isOpen && children}
    </details>
  )
}

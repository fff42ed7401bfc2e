import type { ComponentProps } from 'react'
import { type ReactNode, useState } from 'react'
import { Link } from 'wouter'

export const Button = ({ kind, ...props }: { kind?: string | undefined } & ComponentProps<'button'>) => (
  <button type="button" className={kind ? `button ${kind}` : 'button'} {...props} />
)

export const InsideLink = (props: { to: string; children: ReactNode }) => <Link className="link" {...props} />

export const Field = ({ label, ...props }: { label: string } & ComponentProps<'input'>) => (
  <label className="field">
    {label}
    <input className="input" {...props} />
  </label>
)

export const LongField = ({ label, ...props }: { label: string } & ComponentProps<'textarea'>) => (
  <label className="field">
    {label}
    <textarea className="input" {...props} />
  </label>
)

interface TabsProps<Value> {
  /** Each value under its label. */
  options: Record<string, Value>
  chosen: Value
  onChoose(value: Value, label: string): void
}

export const Tabs = <Value,>({ options, chosen, onChoose }: TabsProps<Value>) => (
  <div className="tabs">
    {Object.entries(options).map(([label, value]) => (
      <button
        key={label}
        type="button"
        aria-pressed={value === chosen}
        onClick={() => onChoose(value, label)}
      >
        {label}
      </button>
    ))}
  </div>
)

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

import type { UseQueryResult } from '@tanstack/react-query'
import { CircleAlert, Info, LoaderCircle, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Concern } from '../../shared/contracts/receipts.ts'
import { describeConcern } from '../../shared/lifecycle/concerns.ts'
import { Button } from './controls.tsx'
import { inWords, withoutAnsi } from './format.ts'

const ICONS = { idle: Info, warn: TriangleAlert, bad: CircleAlert }

export function Notice({ tone, children }: { tone: keyof typeof ICONS; children: ReactNode }) {
  const Icon = ICONS[tone]
  return (
    <div className="notice" data-tone={tone} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon />
      <div className="grow stack tight">{children}</div>
    </div>
  )
}

export const Problem = ({ error }: { error: { message: string } | null | undefined }) =>
  error && (
    <Notice tone="bad">
      <Scroller className="typed" label="Error">
        {inWords(error.message)}
      </Scroller>
    </Notice>
  )

/** What may overflow must be reachable by keyboard, or it cannot be scrolled. */
export const Scroller = ({
  label,
  className = '',
  children,
}: {
  label: string
  className?: string
  children: ReactNode
}) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
  // biome-ignore lint/a11y/useSemanticElements: it is no set of fields
  <div className={`scrolls ${className}`} role="group" aria-label={label} tabIndex={0}>
    {children}
  </div>
)

export const Empty = ({ title, children }: { title: string; children?: ReactNode }) => (
  <div className="empty">
    <h2>{title}</h2>
    {children && <p>{children}</p>}
  </div>
)

/** A query's data, or why there is none yet. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>
  children(data: Data): ReactNode
}) {
  if (query.data !== undefined) return children(query.data)
  if (!query.error) {
    return (
      <p className="loading row" role="status">
        <LoaderCircle className="spins" /> Loading…
      </p>
    )
  }
  return (
    <div className="empty" role="alert">
      <h2>This could not be loaded</h2>
      <p>{query.error.message}</p>
      <Button onClick={() => query.refetch()}>Try again</Button>
    </div>
  )
}

export const Concerns = ({ concerns = [] }: { concerns: readonly Concern[] | undefined }) =>
  concerns.length > 0 && (
    <Notice tone="warn">
      {concerns.map((concern) => (
        <p key={concern.message} className="typed small">
          {withoutAnsi(describeConcern(concern))}
        </p>
      ))}
    </Notice>
  )

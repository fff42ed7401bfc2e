import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { Send } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Preview } from '../../shared/contracts/receipts.ts'
import { formatUsd } from '../../shared/money.ts'
import { count } from '../../shared/text.ts'
import { send } from '../client/request.ts'
import { Notice, Problem, Scroller } from '../ui/notices.tsx'

const TYPING_MS = 200
const SHOWN = 30

interface Props {
  request: Record<string, unknown> | undefined
  error: { message: string } | undefined
  isSending: boolean
  onDispatch(request: object): void
  children: ReactNode
}

/** The server's own account of a request. Only a request that has been shown here can be dispatched. */
export function PreviewCard({ request, error, isSending, onDispatch, children }: Props) {
  const query = useQuery({
    queryKey: ['preview', request],
    async queryFn({ signal }) {
      await new Promise((resolve) => setTimeout(resolve, TYPING_MS))
      signal.throwIfAborted()
      return send<Preview>('POST', '/chat/dispatches/preview', request)
    },
    enabled: Boolean(request?.repository),
    placeholderData: keepPreviousData,
    gcTime: 0,
  })
  const preview = request?.repository ? query.data : undefined
  const isReady = request && preview && query.isSuccess && !query.isPlaceholderData
  return (
    <section className="card stack preview" aria-label="Preview">
      <h2>Preview</h2>
      <Problem error={error ?? query.error} />
      {preview && <Plan preview={preview} repository={String(request?.repository)} />}
      {!error && !request?.repository && (
        <p className="muted">
          {request ? 'Name a repository' : 'Write some tasks'} to see their order and limits here.
        </p>
      )}
      {children}
      <button
        type="button"
        className="button primary"
        disabled={!isReady || isSending}
        onClick={() => request && onDispatch(request)}
      >
        <Send /> {preview ? `Dispatch ${count(preview.tasks, 'task')}` : 'Dispatch'}
      </button>
    </section>
  )
}

function Plan({ preview, repository }: { preview: Preview; repository: string }) {
  const { waves, titles, concurrency, costCeilingUsd, validate, unvalidated, sandbox } = preview
  const titleOf = new Map(titles)
  return (
    <>
      <Scroller label="Order" className="waves stack">
        {waves.slice(0, SHOWN).map((ids, n) => (
          <div key={ids[0]}>
            <h3 className="label">
              {n === 0 ? 'Ready at once' : `Wave ${n + 1}, each after what it depends on`}
            </h3>
            <ul>
              {ids.slice(0, SHOWN).map((id) => (
                <li key={id} className="row">
                  <span className="grow cut">{titleOf.get(id)}</span>
                  <code className="muted cut">{id}</code>
                </li>
              ))}
              {ids.length > SHOWN && <li className="muted">and {ids.length - SHOWN} more</li>}
            </ul>
          </div>
        ))}
        {waves.length > SHOWN && <p className="muted">and {count(waves.length - SHOWN, 'more wave')}</p>}
      </Scroller>
      <dl className="facts">
        <dt>Repository</dt>
        <dd>{repository}</dd>
        <dt>Concurrency</dt>
        <dd>{concurrency}</dd>
        <dt>Cost ceiling</dt>
        <dd>{formatUsd(costCeilingUsd)}</dd>
        <dt>Validation</dt>
        <dd>
          {validate.slice(0, 5).map((command) => (
            <pre key={command} className="typed">
              {command}
            </pre>
          ))}
          {validate.length > 5 && <p>and {validate.length - 5} more</p>}
          {unvalidated > 0 && <p>None for {count(unvalidated, 'task')}, so any change passes</p>}
        </dd>
      </dl>
      {sandbox === 'none' && (
        <Notice tone="warn">There is no sandbox. Harnesses can reach whatever their user can.</Notice>
      )}
    </>
  )
}

import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { Send } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Preview } from '../../shared/contracts/receipts.ts'
import { describeForecast } from '../../shared/lifecycle/summarize.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { clip, count } from '../../shared/text/text.ts'
import { formatUsd } from '../../shared/units/money.ts'
import { send } from '../client/request.ts'
import { Button, Fold } from '../ui/controls.tsx'
import { inWords } from '../ui/format.ts'
import { Graph } from '../ui/graph.tsx'
import { Notice, Problem, Scroller } from '../ui/notices.tsx'
import { Fact } from '../ui/table.tsx'

const TYPING_MS = 200
/** A backlog's preview costs requests to its forge. */
const BACKLOG_TYPING_MS = 700
const SHOWN = 30
const DRAWN = 200

interface Props {
  request: Record<string, unknown> | undefined
  error: { message: string } | undefined
  isTypingAddress: boolean
  isSending: boolean
  onDispatch(request: object): void
  children: ReactNode
}

/** The server's own account of a request. Only a request that has been shown here can be dispatched. */
export function PreviewCard({ request, error, isTypingAddress, isSending, onDispatch, children }: Props) {
  const query = useQuery({
    queryKey: ['preview', request],
    async queryFn({ signal }) {
      await pause(request?.backlog ? BACKLOG_TYPING_MS : TYPING_MS, signal)
      signal.throwIfAborted()
      return send<Preview>('POST', '/chat/dispatches/preview', request)
    },
    enabled: Boolean(request?.repository) && !isTypingAddress,
    placeholderData: keepPreviousData,
    gcTime: 0,
  })
  const preview = request?.repository && !isTypingAddress ? query.data : undefined
  const isReady = request && preview && !preview.refusal && query.isSuccess && !query.isPlaceholderData
  return (
    <section className="card stack preview" aria-label="Preview">
      <h2>Preview</h2>
      <Problem error={error ?? query.error} />
      {preview && <Plan preview={preview} request={request ?? {}} />}
      {!error && !request?.repository && (
        <p className="muted">
          {request ? 'Name a repository' : 'Write some tasks'} to see their order and limits here.
        </p>
      )}
      {isTypingAddress && (
        <p className="muted">Press Enter, or leave the field, to look the repository up.</p>
      )}
      {!error && (query.isError || preview?.refusal) && (
        <Button disabled={query.isFetching} onClick={() => query.refetch()}>
          Try again
        </Button>
      )}
      {children}
      <Button kind="primary" disabled={!isReady || isSending} onClick={() => request && onDispatch(request)}>
        <Send />{' '}
        {request?.backlog
          ? 'Work the backlog'
          : preview
            ? `Dispatch ${count(preview.tasks, 'task')}`
            : 'Dispatch'}
      </Button>
    </section>
  )
}

function Plan({ preview, request }: { preview: Preview; request: Record<string, unknown> }) {
  const { waves, titles, concurrency, costCeilingUsd, setup, refusal, validate, unvalidated, sandbox } =
    preview
  const { links } = preview
  const [titleOf, after] = [new Map(titles), new Map(links)]
  return (
    <>
      <Scroller label="Order" className="waves stack">
        {waves.slice(0, SHOWN).map((ids, n) => (
          <div key={ids[0] ?? ''}>
            <h3 className="label">
              {preview.labels
                ? `${count(ids.length, 'unclaimed issue')} now; a blocked one waits`
                : n === 0
                  ? 'Ready at once'
                  : `Wave ${n + 1}, each after what it depends on`}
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
      {links.length > 0 && titles.length <= DRAWN && (
        <Fold heading="Graph" startsOpen>
          <Graph
            key={JSON.stringify(links)}
            all={titles.map(([taskId, title]) => ({ taskId, title, dependsOn: after.get(taskId) ?? [] }))}
          />
        </Fold>
      )}
      <dl className="facts">
        <Fact name="Repository">{[request.repository, request.baseRef].filter(Boolean).join(' at ')}</Fact>
        {typeof request.context === 'string' && (
          <Fact name="Context" className="typed">
            {clip(request.context, 300)}
          </Fact>
        )}
        {setup.length > 0 && (
          <Fact name="Setup">
            <Commands commands={setup} />
          </Fact>
        )}
        <Fact name="Ends as">{preview.opensPullRequests ? 'Pull requests' : 'Branches'}</Fact>
        <Fact name="Concurrency">{concurrency}</Fact>
        <Fact name="Cost ceiling">{formatUsd(costCeilingUsd)}</Fact>
        <Fact name="Cost">{describeForecast(preview).replace(/^./, (first) => first.toUpperCase())}</Fact>
        <Fact name="Validation">
          <Commands commands={validate} />
          {unvalidated > 0 && <p>None for {count(unvalidated, 'task')}, so any change passes</p>}
        </Fact>
      </dl>
      {refusal && <Notice tone="warn">{inWords(refusal)}</Notice>}
      {sandbox === 'none' && (
        <Notice tone="warn">There is no sandbox. Harnesses can reach whatever their user can.</Notice>
      )}
    </>
  )
}

const Commands = ({ commands }: { commands: string[] }) =>
  commands.length > 0 && (
    <Scroller label="Commands" className="prompt">
      <pre className="typed">{commands.join('\n')}</pre>
    </Scroller>
  )

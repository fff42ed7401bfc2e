import { hasCode } from '../../shared/errors/errors.ts'
import './compose.css'
import { useMutation } from '@tanstack/react-query'
import { useMemo } from 'react'
import { Link, useLocation } from 'wouter'
import type { Page as PageOf } from '../../shared/contracts/http.ts'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { messageOf } from '../../shared/errors/errors.ts'
import { refresh, useGet, useSettings } from '../client/queries.ts'
import { send } from '../client/request.ts'
import { Page } from '../shell/page.tsx'
import { CONVERSATIONS } from '../shell/sidebar.tsx'
import { Notice, Problem } from '../ui/notices.tsx'
import { BacklogFields } from './backlog-fields.tsx'
import { type Draft, toRequest, useDraft } from './draft.ts'
import { PreviewCard } from './preview-card.tsx'
import { TaskSources } from './task-sources.tsx'

const EXAMPLE = `One task on each line or list item, or a task file:

tasks:
  - id: lexer
    prompt: Add string literals to src/lexer.ts.
  - id: parser
    prompt: Parse string literals in src/parser.ts.
    dependsOn: [lexer]`

const SOURCES = [
  ['tasks', 'A task list'],
  ['backlog', 'An issue backlog'],
] as const

export function ComposePage({ conversationId }: { conversationId?: string }) {
  const [, navigate] = useLocation()
  const settings = useSettings().data
  const { draft, edit: editDraft, takeKey, renewKey, forget } = useDraft(conversationId)
  const used = useGet<PageOf<DispatchReceipt>>('/chat/dispatches?limit=20').data?.items ?? []
  const repositories = [
    ...new Set([...(settings?.repositories ?? []), ...used.map(({ repository }) => repository)]),
  ]
  const [only = ''] = settings?.repositories.length === 1 ? settings.repositories : []

  const { request, notes, error } = useMemo((): Partial<ReturnType<typeof toRequest>> & {
    error?: { message: string }
  } => {
    try {
      return draft.source === 'backlog' || draft.tasks.trim() ? toRequest(draft, conversationId, only) : {}
    } catch (error) {
      return { error: { message: messageOf(error) } }
    }
  }, [draft, conversationId, only])

  const dispatching = useMutation({
    mutationFn: (body: object) => send<DispatchReceipt>('POST', '/chat/dispatches', body, takeKey()),
    onSuccess({ id }) {
      forget()
      void refresh(CONVERSATIONS)
      navigate(`/d/${id}`)
    },
  })
  function edit(change: Partial<Draft>): void {
    if (dispatching.isError) dispatching.reset()
    editDraft(change)
  }

  const field = (name: keyof Draft, fallback: string | number | undefined) => ({
    className: 'input',
    value: draft[name],
    placeholder: [request?.[name] ?? fallback ?? ''].flat().join('\n'),
    onChange: (event: { target: { value: string } }) => edit({ [name]: event.target.value }),
  })

  return (
    <Page
      title="New dispatch"
      parent={conversationId ? { title: 'Conversation', to: `/c/${conversationId}` } : undefined}
    >
      <div className="compose">
        <div className="stack">
          <div className="row">
            <div className="tabs">
              {SOURCES.map(([source, label]) => (
                <button
                  key={source}
                  type="button"
                  aria-pressed={source === draft.source}
                  onClick={() => edit({ source })}
                >
                  {label}
                </button>
              ))}
            </div>
          </div>
          {draft.source === 'backlog' ? (
            <BacklogFields draft={draft} edit={edit} />
          ) : (
            <>
              <TaskSources
                conversationId={settings?.noLane ? undefined : conversationId}
                onTasks={(tasks) => edit({ tasks })}
              />
              <textarea
                {...field('tasks', '')}
                id="tasks"
                className="input tasks"
                placeholder={EXAMPLE}
                spellCheck={false}
              />
              {notes && notes.length > 0 && <Notice tone="idle">{notes.join(' ')}</Notice>}
            </>
          )}
          <div className="pair">
            <label className="field">
              Repository
              <input
                {...field('repository', only || 'A path on the server, or a git URL')}
                list="repositories"
              />
            </label>
            <label className="field">
              Base
              <input {...field('baseRef', 'Its default branch')} />
            </label>
          </div>
          <datalist id="repositories">
            {repositories.map((repository) => (
              <option key={repository} value={repository} />
            ))}
          </datalist>
          <label className="field">
            Validation commands, one on each line
            <textarea {...field('validate', '')} rows={2} spellCheck={false} />
          </label>
          <div className="pair">
            <label className="field">
              Concurrency
              <input
                {...field('concurrency', settings?.concurrency)}
                type="number"
                min={1}
                max={settings?.concurrencyMax}
              />
            </label>
            <label className="field">
              Cost ceiling in dollars
              <input
                {...field('costCeilingUsd', settings?.costCeilingUsd)}
                type="number"
                min={0}
                step="any"
              />
            </label>
          </div>
        </div>
        <PreviewCard
          request={request}
          error={error}
          isSending={dispatching.isPending || dispatching.isSuccess}
          onDispatch={dispatching.mutate}
        >
          {hasCode(dispatching.error, 'idempotency_conflict') ? (
            <Notice tone="warn">
              <p>
                An earlier form of this draft has been dispatched already.{' '}
                <Link className="link" to={conversationId ? `/c/${conversationId}` : '/'}>
                  See the latest dispatches
                </Link>
              </p>
              <button
                type="button"
                className="button"
                onClick={() => {
                  renewKey()
                  dispatching.reset()
                }}
              >
                Treat this as a new draft
              </button>
            </Notice>
          ) : (
            <Problem error={dispatching.error} />
          )}
        </PreviewCard>
      </div>
    </Page>
  )
}

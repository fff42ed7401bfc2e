import { hasCode } from '../../shared/errors/errors.ts'
import { Button, Field, InsideLink, LongField, Tabs } from '../ui/controls.tsx'
import './compose.css'
import { useMutation } from '@tanstack/react-query'
import { useMemo, useState } from 'react'
import { useLocation } from 'wouter'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { refresh, send, useSettings } from '../client/request.ts'
import { Page } from '../shell/shell.tsx'
import { CONVERSATIONS } from '../shell/sidebar.tsx'
import { Notice, Problem } from '../ui/notices.tsx'
import { type Draft, toGiven, toRequest, useDraft } from './draft.ts'
import { DraftPlan, useRepositories } from './draft-plan.tsx'
import { PreviewCard } from './preview-card.tsx'
import { BacklogFields, GoalField, TaskSources } from './sources.tsx'

const EXAMPLE = `One task on each line or list item, or a task file:

tasks:
  - id: lexer
    prompt: Add string literals to src/lexer.ts.
  - id: parser
    prompt: Parse string literals in src/parser.ts.
    dependsOn: [lexer]`

const SOURCES = { 'A task list': 'tasks', 'An issue backlog': 'backlog' } as const

export function ComposePage({ conversationId }: { conversationId?: string }) {
  const [, navigate] = useLocation()
  const settings = useSettings().data
  const { draft, edit: editDraft, takeKey, renewKey, forget } = useDraft(conversationId)
  const { only, options } = useRepositories()
  // Half an address is another host's, which must not be sent the credentials in it.
  const [isTypingAddress, setTypingAddress] = useState(false)

  const { request, notes, error } = useMemo((): Partial<ReturnType<typeof toRequest>> & {
    error?: Error
  } => {
    try {
      return draft.source === 'backlog' || draft.tasks.trim() ? toRequest(draft, conversationId, only) : {}
    } catch (error) {
      return { error: error instanceof Error ? error : new Error(String(error)) }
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

  const field = (name: Exclude<keyof Draft, 'review'>, fallback: string | number | undefined) => ({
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
            <Tabs options={SOURCES} chosen={draft.source} onChoose={(source) => edit({ source })} />
          </div>
          {draft.source === 'backlog' ? (
            <BacklogFields draft={draft} edit={edit} />
          ) : (
            <>
              <TaskSources draft={draft} edit={edit} needsColumns={hasCode(error, 'columns_unknown')}>
                {!settings?.noLane && <DraftPlan conversationId={conversationId} given={toGiven(draft)} />}
              </TaskSources>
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
            <Field
              label="Repository"
              {...field('repository', only || 'A path on the server, or a git URL')}
              list="repositories"
              onInput={({ currentTarget: { value } }) => setTypingAddress(/^\s*\w[\w.@+-]*:/.test(value))}
              onBlur={() => setTypingAddress(false)}
              onKeyDown={({ key }) => key === 'Enter' && setTypingAddress(false)}
            />
            <Field label="Base" {...field('baseRef', 'Its default branch')} />
          </div>
          {options('repositories')}
          <GoalField draft={draft} edit={edit} />
          <LongField
            label="Validation commands, one on each line"
            {...field('validate', '')}
            rows={2}
            spellCheck={false}
          />
          <label className="row">
            <input
              type="checkbox"
              checked={draft.review ?? false}
              onChange={({ target }) => edit({ review: target.checked })}
            />
            Have a second harness review each change
          </label>
          <div className="pair">
            <Field
              label="Concurrency"
              {...field('concurrency', settings?.concurrency)}
              type="number"
              min={1}
              max={settings?.concurrencyMax}
            />
            <Field
              label="Cost ceiling in dollars"
              {...field('costCeilingUsd', settings?.costCeilingUsd)}
              type="number"
              min={0}
              step="any"
            />
          </div>
        </div>
        <PreviewCard
          request={request}
          isTypingAddress={isTypingAddress}
          error={error}
          isSending={dispatching.isPending || dispatching.isSuccess}
          onDispatch={dispatching.mutate}
        >
          {hasCode(dispatching.error, 'idempotency_conflict') ? (
            <Notice tone="warn">
              <p>
                An earlier form of this draft has been dispatched already.{' '}
                <InsideLink to={conversationId ? `/c/${conversationId}` : '/'}>
                  See the latest dispatches
                </InsideLink>
              </p>
              <Button
                onClick={() => {
                  renewKey()
                  dispatching.reset()
                }}
              >
                Treat this as a new draft
              </Button>
            </Notice>
          ) : (
            <Problem error={dispatching.error} />
          )}
        </PreviewCard>
      </div>
    </Page>
  )
}

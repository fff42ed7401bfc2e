import { Sparkles } from 'lucide-react'
import { useState } from 'react'
import { useLocation } from 'wouter'
import type { Page } from '../../shared/contracts/http.ts'
import type { ChildReceipt, DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { titleOf } from '../../shared/planning/plan.ts'
import { get, newId, refresh, send, useItems, useSettings } from '../client/request.ts'
import { CONVERSATIONS } from '../shell/sidebar.tsx'
import { Button, Field, LongField } from '../ui/controls.tsx'
import { Dialog } from '../ui/dialog.tsx'

const FROM_THE_TALK = 'Do what the conversation has settled on.'

/** Those of the config, and those that were worked on lately. `only` is empty unless the config has just one. */
export function useRepositories() {
  const configured = useSettings().data?.repositories ?? []
  const used = useItems<DispatchReceipt>('/chat/dispatches?limit=20').map(({ repository }) => repository)
  const all = [...new Set([...configured, ...used])]
  const options = (id: string) => (
    <datalist id={id}>
      {all.map((repository) => (
        <option key={repository} value={repository} />
      ))}
    </datalist>
  )
  return { only: configured.length === 1 ? (configured[0] ?? '') : '', options }
}

interface Props {
  conversationId?: string | undefined
  /** What the form has been told already. */
  given?: { repository?: string; baseRef?: string; goalId?: string; validate?: string[] }
}

export function DraftPlan({ conversationId, given = {} }: Props) {
  const [key, setKey] = useState<string>()
  return (
    <>
      <Button onClick={() => setKey(newId())}>
        <Sparkles /> Draft a plan
      </Button>
      {key && (
        <PlanDialog {...{ conversationId, given }} idempotencyKey={key} onClose={() => setKey(undefined)} />
      )}
    </>
  )
}

function PlanDialog({
  conversationId,
  given = {},
  idempotencyKey,
  onClose,
}: Props & { idempotencyKey: string; onClose(): void }) {
  const [, navigate] = useLocation()
  const settings = useSettings().data
  const { only, options } = useRepositories()
  async function start(form: FormData): Promise<void> {
    const field = (name: string) => String(form.get(name)).trim()
    const prompt = field('objective') || FROM_THE_TALK
    const request = {
      ...given,
      conversationId,
      repository: field('repository') || only,
      ...(field('ceiling') && { costCeilingUsd: Number(field('ceiling')) }),
      tasks: [{ id: 'plan', title: `Plan: ${titleOf(prompt)}`, prompt, action: 'plan' }],
    }
    const { id } = await send<DispatchReceipt>('POST', '/chat/dispatches', request, idempotencyKey)
    const { items } = await get<Page<ChildReceipt>>(`/chat/dispatches/${id}/children`)
    void refresh(CONVERSATIONS)
    navigate(`/child/${items[0]?.id}`)
  }
  return (
    <Dialog title="Draft a plan" action="Read the code and plan" onClose={onClose} onSubmit={start}>
      <p className="muted">
        A harness reads the repository and proposes tasks. None starts until you dispatch it.
      </p>
      <LongField
        label="Objective"
        name="objective"
        rows={4}
        required={!conversationId}
        placeholder={conversationId && FROM_THE_TALK}
      />
      <Field
        label="Repository"
        name="repository"
        list="plan-repositories"
        required={!only}
        defaultValue={given.repository}
        placeholder={only || 'A path on the server, or a git URL'}
      />
      {options('plan-repositories')}
      <Field
        label="The most that planning may cost, in dollars"
        name="ceiling"
        type="number"
        min={0}
        step="any"
        placeholder={String(settings?.costCeilingUsd ?? '')}
      />
    </Dialog>
  )
}

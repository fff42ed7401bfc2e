import { useMemo, useState } from 'react'
import type { Goal } from '../../shared/contracts/goals.ts'
import { addValidation } from '../../shared/files/tasks/add-validation.ts'
import { readTasks } from '../../shared/files/tasks/read-tasks.ts'
import { newId } from '../client/request.ts'
import { readStored, store, useStored } from '../client/storage.ts'

const EMPTY_FIELDS = {
  tasks: '',
  columns: '',
  labels: '',
  limit: '',
  profile: '',
  goalId: '',
  repository: '',
  baseRef: '',
  validate: '',
  concurrency: '',
  costCeilingUsd: '',
}

/** The form as it was typed. A field that is left empty takes the task file's value, or else the server's. */
export type Draft = typeof EMPTY_FIELDS & { source: 'tasks' | 'backlog'; review?: boolean }

const EMPTY_DRAFT: Draft = { source: 'tasks', ...EMPTY_FIELDS }

const nameOf = (conversationId: string | undefined) => `draft ${conversationId ?? 'new'}`

/** A plan that is in the draft already keeps its edits. False when the user would rather keep other tasks. */
export function putPlanInDraft(conversationId: string, replyId: string, plan: Partial<Draft>): boolean {
  const name = nameOf(conversationId)
  const draft = { ...EMPTY_DRAFT, ...readStored<Draft>(name) }
  if (draft.tasks.trim() && readStored(`${name} plan`) === replyId) return true
  if (draft.tasks.trim() && !confirm('Replace the tasks in your draft with this plan?')) return false
  store(name, { ...draft, source: 'tasks', columns: '', ...plan })
  store(`${name} plan`, replyId)
  return true
}

export function putGoalInDraft({ id, repository }: Goal): void {
  const name = nameOf(undefined)
  store(name, { ...readStored<Draft>(name), source: 'backlog', goalId: id, repository })
}

/**
 * A draft has one idempotency key from its first keystroke until its dispatch is confirmed. The key is stored apart,
 * so it survives a reload even when the tasks are too long to be kept.
 */
export function useDraft(conversationId: string | undefined) {
  const name = nameOf(conversationId)
  const [stored, setDraft] = useStored<Partial<Draft>>(name, {})
  const draft = useMemo(() => ({ ...EMPTY_DRAFT, ...stored }), [stored])
  const [key, setKey] = useState(() => readStored<string>(`${name} key`) ?? newId())
  return {
    draft,
    edit(change: Partial<Draft>): void {
      store(`${name} key`, key)
      setDraft({ ...draft, ...change })
    },
    /** Call it just before sending. */
    takeKey(): string {
      store(`${name} key`, key)
      return key
    },
    renewKey: () => setKey(newId()),
    forget(): void {
      store(name, undefined)
      store(`${name} key`, undefined)
    },
  }
}

export const splitLabels = (text: string): string[] => text.split(',').flatMap((label) => label.trim() || [])

function toBacklog({ labels, limit, profile }: Draft) {
  const names = splitLabels(labels)
  return {
    backlog: { ...(names.length > 0 && { labels: names }), ...(limit && { limit: Number(limit) }) },
    ...(profile.trim() && { profile: profile.trim() }),
  }
}

/** Where the work is done and how it is checked, as far as the form says. */
export function toGiven(draft: Draft) {
  const validate = draft.validate.split('\n').filter((line) => line.trim())
  return {
    ...(draft.repository.trim() && { repository: draft.repository.trim() }),
    ...(draft.baseRef.trim() && { baseRef: draft.baseRef.trim() }),
    ...(draft.goalId && { goalId: draft.goalId }),
    ...(validate.length > 0 && { validate }),
  }
}

/** Throws when the tasks cannot be read. */
export function toRequest(
  draft: Draft,
  conversationId: string | undefined,
  usualRepository: string,
): { request: Record<string, unknown>; notes: string[] } {
  const { data, notes } =
    draft.source === 'backlog'
      ? { data: toBacklog(draft), notes: [] }
      : readTasks(draft.tasks, undefined, draft.columns)
  const request = {
    ...(usualRepository && { repository: usualRepository }),
    ...addValidation(data, toGiven(draft).validate),
    ...(conversationId && { conversationId }),
    ...toGiven(draft),
    ...(draft.review && !('review' in data && data.review) && { review: true }),
    ...(draft.concurrency && { concurrency: Number(draft.concurrency) }),
    ...(draft.costCeilingUsd && { costCeilingUsd: Number(draft.costCeilingUsd) }),
  }
  return { request, notes }
}

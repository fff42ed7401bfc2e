import { z } from 'zod'
import { MAX_USD } from '../units/money.ts'
import { agentName } from './harnesses.ts'
import { filledText, strictObject, text } from './parse.ts'
import { findScopeProblem } from './scopes.ts'

export const MAX_TASKS = 10_000
export const MAX_PROMPT_LENGTH = 2_000_000

const taskId = z.preprocess(
  (id: string | number) => (typeof id === 'number' ? String(id) : id),
  filledText(300),
)
const names = z.array(filledText(1000)).max(1000)
export const commands = z.array(filledText(30_000)).max(100)
const concurrency = z.int().min(1).max(100_000)
export const costCeilingUsd = z.number().min(0).max(MAX_USD)

export const writeScopes = z
  .array(
    filledText(1000).superRefine((scope, context) => {
      const message = findScopeProblem(scope)
      if (message) context.addIssue({ code: 'custom', message })
    }),
  )
  .max(1000)

export const peerName = z.string().regex(/^[\w.@+-]{1,64}$/, 'must be up to 64 letters, digits and . _ - @ +')

/** `production` is `implement` that needs the operator's approval. The others are read-only: `plan` gives a task file, and `verify` runs no harness. */
export const action = z.enum(['implement', 'explore', 'review', 'production', 'verify', 'plan'])
export const continuation = z.enum(['independent_handoff', 'same_agent_non_delivery'])
export const taskContext = z.enum(['fresh', 'resume'])
export const acceptance = z.enum(['automatic', 'manual'])
export type Acceptance = z.infer<typeof acceptance>

/** What a task does when its profile is full. */
export const overflow = z.enum(['queue', 'upgrade', 'external', 'defer'])
export type Overflow = z.infer<typeof overflow>

export const taskRequest = strictObject({
  id: taskId.optional(),
  title: text(10_000).optional(),
  prompt: filledText(MAX_PROMPT_LENGTH),
  dependsOn: z.array(taskId).max(MAX_TASKS).default([]),
  writeScopes: writeScopes.default([]),
  files: names.default([]),
  setup: commands.optional(),
  validate: commands.optional(),
  profile: filledText(200).optional(),
  capabilities: names.default([]),
  domain: filledText(200).optional(),
  action: action.default('implement'),
  priority: z.int32().default(0),
  lanes: names.default([]),
  overflow: overflow.optional(),
  costCeilingUsd: costCeilingUsd.optional(),
  context: taskContext.optional(),
  forPeers: z.boolean().optional(),
  excludedAgents: z.array(peerName).max(100).optional(),
  continuation: continuation.optional(),
})
export type TaskRequest = z.infer<typeof taskRequest>

export const labels = z.array(filledText(100)).max(20)

/** An issue must carry every label. Only an empty list, given on purpose, takes all open issues. */
export const backlog = strictObject({
  labels: labels.default(['oxfleet']),
  limit: z.int().min(1).max(MAX_TASKS).default(MAX_TASKS),
  prove: z.boolean().default(true),
})
export type Backlog = z.infer<typeof backlog>

const reviewRules = strictObject({
  /** Of several, a change gets the first that runs on another harness than its author did. */
  profile: z.union([filledText(200), z.array(filledText(200)).min(1).max(10)]).optional(),
  /** How often findings go back to the author. */
  maxRounds: z.int().min(0).max(10).default(2),
})
export type ReviewRules = z.infer<typeof reviewRules>

export const review = z
  .union([z.boolean(), reviewRules], { error: 'must be true, false, or have a profile or maxRounds' })
  .optional()

export const dispatchRequest = strictObject({
  conversationId: z.uuid().optional(),
  messageId: z.uuid().optional(),
  context: text(MAX_PROMPT_LENGTH).optional(),
  repository: filledText(4000),
  baseRef: filledText(1000).optional(),
  goalId: z.uuid().optional(),
  concurrency: concurrency.optional(),
  costCeilingUsd: costCeilingUsd.optional(),
  taskCostCeilingUsd: costCeilingUsd.optional(),
  setup: commands.optional(),
  validate: commands.optional(),
  profile: filledText(200).optional(),
  harness: agentName.optional(),
  tasks: z
    .array(taskRequest)
    .min(1, 'must hold at least one task')
    .max(MAX_TASKS, `must hold at most ${MAX_TASKS} tasks`)
    .optional(),
  backlog: backlog.optional(),
  integrate: z.boolean().optional(),
  land: z.boolean().optional(),
  review,
  acceptance: acceptance.optional(),
  coordinator: peerName.optional(),
})
  .refine(({ tasks, backlog }) => tasks || backlog, { path: ['tasks'], error: 'is required' })
  .refine(({ tasks, backlog }) => !tasks || !backlog, { path: ['backlog'], error: 'cannot go with "tasks"' })
  .refine(({ integrate, backlog }) => !integrate || !backlog, {
    path: ['integrate'],
    error: 'cannot go with "backlog"',
  })
  .meta({ id: 'DispatchRequest' })
export type DispatchRequest = z.infer<typeof dispatchRequest>

export const budgetChange = strictObject({
  concurrency: concurrency.optional(),
  costCeilingUsd: costCeilingUsd.optional(),
})
export type BudgetChange = z.infer<typeof budgetChange>

export const retryRequest = budgetChange.extend({
  message: filledText(100_000).optional(),
  taskCostCeilingUsd: costCeilingUsd.optional(),
})
export type RetryRequest = z.infer<typeof retryRequest>

export const cancelMode = z.enum(['checkpoint', 'drain'])
export type CancelMode = z.infer<typeof cancelMode>

/** A task with every default filled in: what a child is asked to do. */
export type Task = Omit<TaskRequest, 'id' | 'title' | 'setup' | 'validate' | 'profile'> & {
  id: string
  title: string
  setup: string[]
  validate: string[]
  profile: string
  /** It named no profile. `profile` is then only the likely one, until its child is admitted. */
  selectsProfile?: boolean
  /** The task that it is a part of, or that delegated it. */
  parent?: string
  /** A person has spoken to it, so words with no change are a result. */
  mayAnswer?: boolean
  /** It is the independent review of its parent's work. */
  isReview?: true
  /** Its work is the merge of these tasks' work, and a harness is needed only when that goes wrong. */
  joins?: { kind: 'part' | 'integrated'; taskIds: string[] }
  /** For an integration with no commands of its own, those of each task that it merges. */
  checks?: { taskId: string; validate: string[] }[]
  /** What was left of its parent's deadline, for all of its attempts together. */
  deadlineMs?: number
  /** It needs the base commit as well as its dependencies, which may have started from an earlier one. */
  needsBase?: boolean
  /** By task id, the commits that stand in for its dependencies' results, which people have changed or merged since. */
  tips?: Record<string, string>
}

export type TaskDefaults = Pick<
  Task,
  'setup' | 'validate' | 'profile' | 'selectsProfile' | 'costCeilingUsd'
> &
  Partial<Pick<Task, 'action'>>

export const isWriting = (task: Pick<Task, 'action'>): boolean =>
  task.action === 'implement' || task.action === 'production'

import { z } from 'zod'
import { act } from './acts.ts'
import { message } from './chat.ts'
import { evidence } from './evidence.ts'
import { landing } from './landing.ts'
import { backlogStatus, childReceipt, dispatchReceipt, failure, issueLink, time } from './receipts.ts'

const event = <Type extends string, Data extends z.ZodType>(type: Type, data: Data) =>
  z.object({ type: z.literal(type), data })

/** The parts of a receipt that change. Replaying a child's events over one another gives their stored values. */
export const childFacts = childReceipt.pick({
  state: true,
  phase: true,
  attempt: true,
  generation: true,
  blockedBy: true,
  checkpoint: true,
  result: true,
  publication: true,
  error: true,
})
export type ChildFacts = z.infer<typeof childFacts>

export const dispatchFacts = dispatchReceipt.pick({
  state: true,
  concurrency: true,
  costCeilingUsd: true,
  cancelMode: true,
})

export const leaseState = z.enum(['reserved', 'granted', 'released'])

/** `delivered`: its pull request is open. `lost`: another claimant was quicker. */
export const claimState = z.enum(['wanted', 'held', 'delivered', 'releasing', 'released', 'lost'])
export type ClaimState = z.infer<typeof claimState>

/** A message from the user to a child's harness. */
export const steering = z.object({ id: z.uuid(), content: z.string() })
export type Steering = z.infer<typeof steering>

export const journalEvent = z.discriminatedUnion('type', [
  event('message.created', message),
  event('message.tried', message.pick({ id: true, failedTries: true })),
  event('message.finished', message),
  event('dispatch.created', dispatchFacts),
  event('dispatch.changed', dispatchFacts.partial()),
  event(
    'child.created',
    childFacts.extend({
      taskId: z.string(),
      title: z.string(),
      dependsOn: z.array(z.string()).default([]),
      issue: issueLink.nullable().default(null),
      wave: z.int().default(1),
    }),
  ),
  event('child.changed', childFacts.partial()),
  event('landing.changed', landing),
  event('backlog.changed', backlogStatus),
  event('claim.changed', z.object({ issue: z.int(), state: claimState })),
  event('child.steered', steering),
  event('pause.changed', z.object({ pausedBy: failure.nullable() })),
  event('act.noted', act.omit({ at: true })),
  event('approval.given', z.object({})),
  event('evidence.judged', evidence),
  event('attempt.judged', z.object({ attempt: z.int(), error: failure.nullable() })),
  event(
    'lease.changed',
    z.object({
      id: z.uuid(),
      generation: z.int(),
      state: leaseState,
      hostId: z.uuid().nullable(),
      peer: z.string().nullable().default(null),
      stopReason: z.string().nullable(),
    }),
  ),
])
export type JournalEvent = z.infer<typeof journalEvent>

export const harnessEvent = z.discriminatedUnion('type', [
  event('harness.text', z.object({ text: z.string() })),
  event(
    'harness.tool',
    z.object({
      callId: z.string(),
      tool: z.string(),
      status: z.enum(['running', 'completed', 'error']),
      title: z.string(),
      output: z.string().nullable(),
      /** A command's, once it has exited by itself. */
      exitCode: z.int().optional(),
    }),
  ),
  event(
    'harness.terminal',
    z.object({
      phase: z.enum(['setup', 'harness', 'validate']),
      callId: z.string().nullable(),
      text: z.string(),
    }),
  ),
  event('harness.plan', z.object({ steps: z.array(z.object({ content: z.string(), status: z.string() })) })),
  /** The message of a `child.steered` is now in the harness's conversation. */
  event('harness.told', steering.pick({ id: true })),
  /** The host's own words about a lease: output was cut, a checkpoint failed, the gateway is away. */
  event('host.notice', z.object({ text: z.string() })),
])
export type HarnessEvent = z.infer<typeof harnessEvent>

export const outputEvent = z.discriminatedUnion('type', [
  ...harnessEvent.options,
  event('message.delta', z.object({ messageId: z.uuid(), text: z.string() })),
])
export type OutputEvent = z.infer<typeof outputEvent>

/** The server writes at least every five seconds, so a stream that is silent for this long is dead. */
export const STREAM_SILENCE_MS = 15_000

export const streamEvent = z.intersection(
  z.object({
    id: z.int(),
    at: time,
    conversationId: z.uuid(),
    dispatchId: z.uuid().nullable(),
    childId: z.uuid().nullable(),
  }),
  z.discriminatedUnion('type', [...journalEvent.options, ...outputEvent.options]),
)
export type StreamEvent = z.infer<typeof streamEvent>

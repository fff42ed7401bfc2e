import { z } from 'zod'
import { action, taskRequest } from './dispatch-request.ts'
import { binding, evidence } from './evidence.ts'
import { sealedPacket } from './packet.ts'
import { filledText, strictObject, text } from './parse.ts'
import { blocker, failure, state, time } from './receipts.ts'

export const peerView = z.object({
  id: z.uuid(),
  name: z.string(),
  state: z.enum(['active', 'dormant']),
  capabilities: z.array(z.string()),
  /** Null for all. */
  repositories: z.array(z.string()).nullable(),
  leases: z.int(),
  seenAt: time.nullable(),
})
export type PeerView = z.infer<typeof peerView>

export const openTask = z.object({
  childId: z.uuid(),
  dispatchId: z.uuid(),
  goalId: z.uuid().nullable(),
  repository: z.string(),
  taskId: z.string(),
  title: z.string(),
  action,
  writeScopes: z.array(z.string()),
  /** Why the caller could not claim it now. */
  blockedBy: blocker.nullable(),
})
export type OpenTask = z.infer<typeof openTask>

export const leaseTerm = strictObject({
  ttlSeconds: z
    .int()
    .min(1)
    .max(86_400)
    .default(900)
    .describe('How long the lease lasts unless it is renewed.'),
})

export const peerLease = z.object({
  leaseId: z.uuid(),
  childId: z.uuid(),
  generation: z.int(),
  isHeld: z.boolean(),
  expiresAt: time.nullable(),
  /** The child's. */
  state,
  /** Null until it has been judged. */
  evidence: evidence.nullable(),
  error: failure.nullable(),
})
export type PeerLease = z.infer<typeof peerLease>

export const grant = peerLease.extend({
  ...sealedPacket.shape,
  brief: z.string(),
  /** A result must descend from `start`. `head` has an earlier attempt's work on top of that. */
  source: z.object({ url: z.string(), start: z.string(), head: z.string() }),
  uploadUrl: z.string(),
  /** Opens `source.url` and `uploadUrl` while the lease is held, and nothing else. */
  key: z.string(),
  /** The commands that fetch the source and upload a commit. */
  instructions: z.string(),
})
export type Grant = z.infer<typeof grant>

export const peerResult = strictObject({
  packetDigest: binding.shape.packetDigest,
  workspace: binding.shape.workspace.describe("The packet's evidenceBoundary.workspace."),
  effects: binding.shape.effects.describe('All that the work did. Empty for a report.'),
  summary: text(100_000).describe('The report, or what the commit does.'),
  commit: z
    .string()
    .regex(/^[0-9a-f]{40}$/, "must be a commit's full id")
    .optional(),
  artifact: z
    .string()
    .regex(/^art_[0-9a-f]{32}$/, 'must be the token that the upload gave')
    .optional(),
})
export type PeerResult = z.infer<typeof peerResult>

/** An id makes a repeat harmless. The dispatch's `validate` runs before a task's own. */
export const addedTasks = strictObject({
  tasks: z
    .array(taskRequest.omit({ setup: true }).extend({ id: filledText(300) }))
    .min(1)
    .max(100),
})
export type AddedTask = z.infer<typeof addedTasks>['tasks'][number]

/** Naming the attempt keeps a decision from falling on later work than was looked at. */
export const accepting = strictObject({ attempt: z.int().min(1).optional() })
export const rejecting = accepting.extend({
  reason: filledText(20_000),
  retry: z
    .boolean()
    .default(true)
    .describe('Whether it goes back for another attempt, with the reason as feedback.'),
})
export type Decided = z.infer<typeof accepting> | z.infer<typeof rejecting>

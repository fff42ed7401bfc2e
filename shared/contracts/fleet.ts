import { z } from 'zod'
import { peerName } from './dispatch-request.ts'
import { leaseState } from './events.ts'
import { fault } from './lanes.ts'
import { filledText, strictObject } from './parse.ts'
import { computeCost, failure, time } from './receipts.ts'
import { wireName } from './wires.ts'

/** Each is null where the host cannot measure it. */
export const vitals = z.object({
  freeMemoryMb: z.number().nullable(),
  freeDiskMb: z.number().nullable(),
  /** The load average of the last minute. */
  loadPerCpu: z.number().nullable(),
  /** From 0 to 1. */
  cpuBusy: z.number().nullable(),
})
export type Vitals = z.infer<typeof vitals>

const shortage = z.object({
  resource: z.enum(['host_memory', 'host_cpu', 'host_disk']),
  limit: z.number(),
  /** As it was when the shortage began. */
  value: z.number(),
})
export type Shortage = z.infer<typeof shortage>

export const hostView = z.object({
  id: z.uuid(),
  name: z.string(),
  pool: z.string(),
  state: z.enum(['ready', 'draining', 'lost', 'gone']),
  slots: z.int(),
  capabilities: z.array(z.string()),
  /** Why the host has no sandbox, or null when it has one. */
  sandboxProblem: z.string().nullable(),
  /** Lease after lease failed on it, so it gets none before this time. */
  restsUntil: time.nullable(),
  vitals: vitals.nullable(),
  /** It takes no leases while this lasts. */
  shortage: shortage.nullable(),
  seenAt: time,
})
export type HostView = z.infer<typeof hostView>

/** A VM or a Pod that Oxfleet has made. */
export const machineView = computeCost.extend({
  id: z.uuid(),
  name: z.string(),
  pool: z.string(),
  /** A Pod's is its namespace. */
  zone: z.string(),
  /** A `running` one is still booting until it has a `hostId`. */
  state: z.enum(['planned', 'creating', 'running', 'deleting', 'gone']),
  hostId: z.uuid().nullable(),
  /** Why it cannot start yet. */
  stall: failure.nullable(),
  /** Why it is going, or went. */
  retiring: failure.nullable(),
  /** The last call about it, if that failed. */
  error: failure.nullable(),
  createdAt: time,
  goneAt: time.nullable(),
})
export type MachineView = z.infer<typeof machineView>

export const tokenRequest = z.discriminatedUnion(
  'kind',
  [
    strictObject({
      kind: z.literal('host').default('host'),
      name: filledText(200),
      pool: filledText(200).optional(),
    }),
    strictObject({
      kind: z.literal('peer'),
      name: peerName,
      capabilities: z.array(filledText(200)).max(100).default([]),
      repositories: z.array(filledText(4000)).min(1).max(100).optional(),
    }),
    strictObject({ kind: z.literal('user'), name: peerName, isReadOnly: z.boolean().default(false) }),
  ],
  { error: ({ code }) => (code === 'invalid_union' ? 'must be "host", "peer" or "user"' : undefined) },
)

export const tokenView = z.object({
  id: z.uuid(),
  kind: z.enum(['host', 'peer', 'user']),
  name: z.string(),
  /** Only a host's has one. */
  pool: z.string().nullable(),
  isReadOnly: z.boolean().default(false),
  createdAt: time,
  revokedAt: time.nullable(),
})
export type TokenView = z.infer<typeof tokenView>

export const mintedToken = tokenView.extend({ token: z.string() })

export const leaseView = z.object({
  id: z.uuid(),
  dispatchId: z.uuid(),
  childId: z.uuid(),
  taskId: z.string(),
  generation: z.int(),
  state: leaseState,
  pool: z.string(),
  hostId: z.uuid().nullable(),
  peer: z.string().nullable(),
  createdAt: time,
})
export type LeaseView = z.infer<typeof leaseView>

export const quotaView = z.object({
  resource: z.string(),
  scope: z.string().nullable(),
  limit: z.number(),
  used: z.number(),
})
export type QuotaView = z.infer<typeof quotaView>

/** What a client needs of the config to chat and to write a dispatch. */
export const settingsView = z.object({
  model: z.string(),
  /** The lanes that chat may use. With none, `noLane` says what to do. */
  chatLanes: z.array(z.string()),
  noLane: z.string().nullable(),
  repositories: z.array(z.string()),
  concurrency: z.int(),
  concurrencyMax: z.int(),
  computersPerChat: z.int(),
  hasCloud: z.boolean(),
  /** Whose token this is. Null for the operator's. */
  user: z.object({ name: z.string(), isReadOnly: z.boolean() }).nullable().default(null),
  /** Why the server does not run on all that its config file now says. */
  configNotice: z.string().nullable().default(null),
  costCeilingUsd: z.number(),
})
export type SettingsView = z.infer<typeof settingsView>

export const requestOutcome = z.enum(['open', 'succeeded', 'refused', 'broken', 'cancelled', 'orphaned'])
export type RequestOutcome = z.infer<typeof requestOutcome>

export const moveReason = z.enum([...fault.options, 'no_budget', 'cost_ceiling'])
export type MoveReason = z.infer<typeof moveReason>

/** One try at a provider. */
export const requestView = z.object({
  id: z.uuid(),
  conversationId: z.uuid().nullable(),
  messageId: z.uuid().nullable(),
  dispatchId: z.uuid().nullable(),
  childId: z.uuid().nullable(),
  attempt: z.int().nullable(),
  lane: z.string(),
  wire: wireName,
  requestedModel: z.string(),
  /** The model that the lane was asked for, which differs when a fallback stood in. */
  routedModel: z.string().nullable(),
  /** As the provider named it. */
  servedModel: z.string().nullable(),
  outcome: requestOutcome,
  fault: fault.nullable(),
  /** The lane that the request last tried or would have preferred, when that is not where it went. */
  movedFrom: z.string().nullable(),
  movedBecause: moveReason.nullable(),
  inputTokens: z.int().nullable(),
  cachedInputTokens: z.int().nullable(),
  cacheWriteTokens: z.int().nullable(),
  outputTokens: z.int().nullable(),
  reasoningTokens: z.int().nullable(),
  costUsd: z.number().nullable(),
  estimated: z.boolean(),
  createdAt: time,
})
export type RequestView = z.infer<typeof requestView>

export const auditReport = z.object({
  dispatches: z.int(),
  children: z.int(),
  events: z.int(),
  /** The dispatches that were left out, since retention has taken their journal. */
  pruned: z.int(),
  differences: z.array(z.object({ id: z.string(), message: z.string() })),
})
export type AuditReport = z.infer<typeof auditReport>

import { z } from 'zod'
import { limits, network } from './computer-terms.ts'
import { harnessEvent, steering } from './events.ts'
import { binding } from './evidence.ts'
import { vitals } from './fleet.ts'
import { agentName, residentName } from './harnesses.ts'
import { filledText } from './parse.ts'
import { commandResult, failure, sandboxMode } from './receipts.ts'
import { wireName } from './wires.ts'

/** The most that a checkpoint's bundle, or its conversation, may weigh. */
export const MAX_BLOB_BYTES = 100 * 1024 * 1024

export const digest = z.string().regex(/^sha256:[0-9a-f]{64}$/)
const commit = z.string().regex(/^[0-9a-f]{40}$/)

export const checkpointManifest = z.object({
  /** The base commit with every dependency merged in: where this child's own work begins. */
  start: commit,
  /** The files that `start` has with their conflicts unresolved. */
  conflicts: z.array(z.string()).optional(),
  /** The tasks whose work has been merged in since, or whose results the conversation has been told, by `intakeKey`. */
  tookIn: z.array(z.string()).optional(),
  /** The lease that stopped here to wait for an answer, or for sub-tasks, which start from `head`. */
  handover: z.uuid().optional(),
  /** The last commit made. */
  head: commit,
  /** A commit on top of `head` that holds the uncommitted files. */
  snapshot: commit,
  /** A git bundle of `snapshot`, less the base commit's history. This and `conversation` may be the last links of chains. */
  bundle: digest,
  /** A blob in the bundle with its changes inside submodules, which no commit of the repository can hold. */
  submodulePatch: commit.optional(),
  /** A secret was taken out of its files, so they are not the ones that were validated. */
  isRedacted: z.literal(true).optional(),
  /** A rebase was under way, so the files are those from before it began. */
  wasRebasing: z.literal(true).optional(),
  conversation: digest.nullable(),
  /** Whose conversation it is, unless OpenCode's. No other harness can go on with it. */
  harness: residentName.optional(),
  /** The attempt whose brief the conversation has been given. */
  attemptId: z.uuid(),
  workedMs: z.int(),
  /** The harness's last words. Set only once it has finished and all of its work is in `head`. */
  summary: z.string().nullable(),
})
export type CheckpointManifest = z.infer<typeof checkpointManifest>

const work = z.object({ taskId: z.string(), commit, bundle: digest.nullable() })
export type Work = z.infer<typeof work>

const lfsFile = z.object({ path: z.string(), oid: z.string().regex(/^[0-9a-f]{64}$/), size: z.number() })
export type LfsFile = z.infer<typeof lfsFile>

/** What a commit needs beside its own objects. */
export const extras = z.object({
  submodules: z.array(z.object({ path: z.string(), commit })),
  /** Null when the repository does not use Git LFS. */
  lfs: z.array(lfsFile).nullable(),
  /** A digest of the repository's tags, or null when it has none. */
  tags: z.string().nullable(),
  /** What could not be fetched. The work may well not need it. */
  problems: z.array(z.string()),
})
export type Extras = z.infer<typeof extras>

const variables = z.record(z.string(), z.string())

export const assignment = z.object({
  leaseId: z.uuid(),
  generation: z.int(),
  dispatchId: z.uuid(),
  childId: z.uuid(),
  attemptId: z.uuid(),
  taskId: z.string(),
  title: z.string(),
  gatewayKey: z.string(),
  /** Comes back with its work. */
  binding,
  sandbox: sandboxMode,
  network,
  limits,
  /** Names the host's mirror. Hosts never learn the repository's address, which may hold credentials. */
  repositoryKey: z.string().regex(/^[0-9a-f]+$/),
  baseCommit: commit,
  /** As the user named it, which may be a branch, a tag or a commit. */
  baseRef: z.string(),
  /** Where `setup` runs for the copy that the child starts from. No harness has had a hand in it, if there are secrets. */
  setupCommit: commit,
  dependencies: z.array(work),
  /** The sub-tasks, parts or integrated tasks that its checkpoint has not taken in, and the work of those that have some. */
  intake: z.object({ keys: z.array(z.string()), work: z.array(work), workedMs: z.int() }),
  /** Set when merging the intake is all the work, unless that conflicts. */
  mergeSummary: z.string().nullable(),
  /** Whether its harness may change files, and so resolve conflicts between its dependencies. */
  isWriting: z.boolean(),
  /** Its changes end as a branch, and not in another child's. */
  isPublished: z.boolean(),
  checkpoint: z.object({ digest, manifest: checkpointManifest }).nullable(),
  brief: z.string(),
  /** What the checkpoint's conversation has yet to be told: why its work was not accepted, or its intake's results. */
  feedback: z.string().nullable(),
  /** All that the command printed which failed the last attempt. */
  failureLog: z.string().nullable(),
  messages: z.array(steering),
  setup: z.array(z.string()),
  validate: z.array(z.string()),
  env: variables,
  identity: variables,
  secrets: z.object({ setup: variables, harness: variables, validate: variables }),
  /** It only runs setup and validation, so nothing that cannot be fetched is let pass. */
  isProof: z.boolean(),
  harness: z.discriminatedUnion('kind', [
    z.object({
      kind: agentName,
      perProcess: z.int(),
      mayDelegate: z.boolean(),
      /** The tool with which it gives its result, if that is no commit or report. */
      answersWith: z.enum(['review', 'plan']).nullable(),
    }),
    z.object({ kind: z.literal('command'), command: z.array(z.string()) }),
    /** The profile was taken out of the config after the dispatch was made. */
    z.object({ kind: z.literal('missing'), profile: z.string() }),
  ]),
  model: z.object({
    name: z.string(),
    /** The provider's name for it, by which a harness picks its prompt and its tools. */
    id: z.string(),
    wire: wireName,
    /** Whose signed reasoning a chat conversation must be able to carry. */
    signer: z.enum(['openrouter', 'google']).nullable(),
    images: z.boolean(),
    reasoning: z.boolean(),
    /** A conversation is compacted when it reaches this size. */
    keptTokens: z.int(),
    maxOutputTokens: z.int(),
  }),
  timeouts: z.object({
    silenceMs: z.number(),
    deadlineMs: z.number(),
    commandMs: z.number(),
    checkpointMs: z.number(),
  }),
})
export type Assignment = z.infer<typeof assignment>

export const stopReason = z.enum([
  'cancelled',
  'cost_ceiling',
  'task_cost_ceiling',
  'harness_looping',
  /** A provider fails its request again and again, and serves others. */
  'lane_failed',
  /** The money that is left goes to other children first. */
  'finishing_first',
  'lanes_exhausted',
  'host_lost',
  'no_host',
  'host_retired',
  /** A peer's lease ran out, or its token was revoked. */
  'expired',
  /** A peer gave it back, or its packet said to wait. */
  'given_back',
])
export type StopReason = z.infer<typeof stopReason>

/** What a host found when it set the commit up and validated it, in a clean computer. */
const validated = z.object({
  validation: z.array(commandResult),
  /** The tree that it ran on. */
  tree: commit.optional(),
  /** Setup or a hook refused the commit, or validation changed its files. */
  failure: failure.optional(),
  /** The whole output of the command that failed. */
  log: z.string().optional(),
  /** New files that git ignores, which the harness had and the commit has not. */
  ignored: z.array(z.string()).optional(),
  /** The tracked files that setup changed, or null if setup could not be run on the commit for want of its secrets. */
  setUp: z.array(z.string()).nullable().optional(),
  /** Validation fails with the base's versions of these tests and settings. */
  neededChecks: z.object({ files: z.array(z.string()), failure: z.string() }).optional(),
})
export type Validated = z.infer<typeof validated>

/** How a lease ended, as its host saw it. The verdict is the control plane's. */
export const outcome = z.discriminatedUnion('kind', [
  validated.extend({ kind: z.literal('worked'), binding: binding.optional() }),
  z.object({ kind: z.literal('failed'), error: failure }),
  /** The host, not the task, was at fault, so another lease may do better. */
  z.object({ kind: z.literal('interrupted'), message: z.string() }),
  z.object({ kind: z.literal('stopped') }),
])
export type Outcome = z.infer<typeof outcome>

export const report = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('output'), events: z.array(harnessEvent) }),
  z.object({ kind: z.literal('started') }),
  z.object({ kind: z.literal('refused'), host: filledText(300) }),
  z.object({ kind: z.literal('checkpoint'), parent: digest.nullable(), manifest: checkpointManifest }),
  z.object({ kind: z.literal('saving') }),
  z.object({ kind: z.literal('finished'), outcome }),
  z.object({ kind: z.literal('released') }),
])
export type HostReport = z.infer<typeof report>

/** Reports are numbered from 1 within a lease, so a batch can be sent again without being applied again. */
export const reportBatch = z.object({ generation: z.int(), first: z.int().min(1), reports: z.array(report) })
export type ReportBatch = z.infer<typeof reportBatch>

export const joinRequest = z.object({
  id: z.uuid(),
  /** The process that ran in this host's folder before, whose leases need not wait to time out. */
  replaces: z.uuid().nullable(),
  name: filledText(200),
  pool: filledText(200).optional(),
  slots: z.int().min(1).max(100_000).optional(),
  /** For when neither it nor its pool names its slots. */
  machine: z.object({ memoryMb: z.number(), cpus: z.int().min(1).max(4096) }).optional(),
  vitals: vitals.optional(),
  capabilities: z.array(filledText(200)).max(100).default([]),
  sandboxProblem: filledText(4000).nullable(),
})
export type JoinRequest = z.infer<typeof joinRequest>

/** A machine's single-use token is answered with the one that its host is to use from then on. */
export const joinReceipt = z.object({ token: z.string().optional() })
export type JoinReceipt = z.infer<typeof joinReceipt>

/** A heartbeat. The host says what it holds, and the answer is how that differs from what it should. */
export const pollRequest = z.object({
  held: z.array(
    z.object({
      leaseId: z.uuid(),
      generation: z.int(),
      /** An abandoned lease is one whose end the host could not report. It is treated as lost. */
      state: z.enum(['working', 'stopping', 'abandoned']),
      /** How many of its child's messages the host has. */
      messages: z.int(),
    }),
  ),
  draining: z.boolean(),
  vitals: vitals.optional(),
})
export type PollRequest = z.infer<typeof pollRequest>

export const orders = z.object({
  start: z.array(assignment),
  stop: z.array(z.uuid()),
  tell: z.array(z.object({ leaseId: z.uuid(), messages: z.array(steering) })),
  /** Leases that are no longer this host's. Nothing more about them will be accepted. */
  drop: z.array(z.uuid()),
})
export type Orders = z.infer<typeof orders>

/** Names the lane on every gateway response that a provider caused. A 5xx without it means that the gateway is away. */
export const LANE_HEADER = 'x-oxfleet-lane'

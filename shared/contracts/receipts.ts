import { z } from 'zod'
import { act } from './acts.ts'
import { acceptance } from './dispatch-request.ts'
import { evidence } from './evidence.ts'
import { errorCode } from './http.ts'
import { landing } from './landing.ts'
import { PHASES, STATES } from './phases.ts'

export const time = z.iso.datetime()
export const state = z.enum(STATES)
export const sandboxMode = z.enum(['required', 'none'])
export type SandboxMode = z.infer<typeof sandboxMode>

const tokens = z.object({
  inputTokens: z.int(),
  cachedInputTokens: z.int(),
  cacheWriteTokens: z.int().default(0),
  outputTokens: z.int(),
  reasoningTokens: z.int(),
})
export type Tokens = z.infer<typeof tokens>

const share = z.object({ inputTokens: z.int(), outputTokens: z.int(), costUsd: z.number() })

export const usage = z
  .object({
    requests: z.int(),
    costUsd: z.number(),
    heldUsd: z.number(),
    estimated: z.boolean(),
    /** The share of the raw input that was read from a cache, from 0 to 1. Null while there is none. */
    cachedShare: z.number().nullable().default(null),
    raw: tokens,
    productive: tokens,
    /** What the rest of `raw` went on. */
    unproductive: z.object({
      failedAttempts: share,
      cancelledWork: share,
      brokenStreams: share,
      chat: share,
      /** Requests with the operator token. */
      direct: share,
      /** Drafting a goal's next issues. */
      proposals: share,
      /** Independent reviews. */
      review: share.default({ inputTokens: 0, outputTokens: 0, costUsd: 0 }),
      /** Attempts that have no verdict yet. */
      undecided: share,
    }),
  })
  .meta({ id: 'Usage' })
export type Usage = z.infer<typeof usage>

export const blocker = z.object({
  code: z.enum([
    'capacity_deferred',
    'dependency_not_ready',
    'needs_input',
    'needs_approval',
    'paused',
    'write_scope_conflict',
    'write_scope_missing',
    'write_scope_not_allowed',
    'task_domain_not_allowed',
    'task_repository_not_allowed',
    'capability_unavailable',
    'cloud_quota',
    'cloud_capacity',
    'quota_unknown',
    'cost_ceiling',
    'lanes_exhausted',
    'forge_unavailable',
  ]),
  resource: z.string().nullable(),
  scope: z.string().nullable(),
  limit: z.number().nullable(),
  used: z.number().nullable(),
  needed: z.number().nullable(),
  retryAt: time.nullable(),
  message: z.string(),
})
export type Blocker = z.infer<typeof blocker>

export function blockedBy(code: Blocker['code'], message: string, details: Partial<Blocker> = {}): Blocker {
  const unknown = { resource: null, scope: null, limit: null, used: null, needed: null, retryAt: null }
  return { code, ...unknown, ...details, message }
}

export const failure = z.object({ code: errorCode, message: z.string() })
export type Failure = z.infer<typeof failure>

export const commandResult = z.object({
  command: z.string(),
  /** Null when a signal or the timeout ended it. */
  exitCode: z.int().nullable(),
  timedOut: z.boolean(),
  durationMs: z.int(),
  /** The end of its output. If it failed, the part that says why, as plain text. */
  output: z.string(),
})
export type CommandResult = z.infer<typeof commandResult>

/** What a reviewer would want to know first, the gravest kinds first. */
export const concern = z.object({
  code: z.enum([
    'checks_changed',
    'review_findings',
    'not_reviewed',
    'tests_removed',
    'checks_bypassed',
    'fleet_config_changed',
    'no_validation',
    'unverified',
    'unfinished',
    'ignored_files',
    'setup_changed_files',
    'setup_unchecked',
    'ci_changed',
    'new_dependencies',
    'stray_files',
  ]),
  message: z.string(),
  files: z.array(z.string()),
})
export type Concern = z.infer<typeof concern>

/** The counts are null for a binary file. */
const fileChange = z.object({ path: z.string(), added: z.int().nullable(), removed: z.int().nullable() })
export type FileChange = z.infer<typeof fileChange>

export const childResult = z.object({
  /** Null when there is nothing to publish: the work was not accepted, or the task is read-only. */
  branch: z.string().nullable(),
  commit: z.string(),
  validation: z.array(commandResult),
  summary: z.string(),
  /** Nothing needed changing. `summary` then has the evidence. */
  alreadyDone: z.literal(true).optional(),
  /** The task file that a planner made. */
  plan: z.string().optional(),
  /** The tree that passed. This and the rest are missing from work that failed, and from results of the first release. */
  tree: z.string().optional(),
  concerns: z.array(concern).optional(),
  /** The diffstat, of the first 1,000 files. */
  files: z.array(fileChange).optional(),
  /** The last independent review, and the child that made it. */
  review: z.object({ childId: z.uuid(), verdict: z.enum(['approved', 'findings', 'no_answer']) }).optional(),
})
export type ChildResult = z.infer<typeof childResult>

export const issueLink = z.object({ number: z.int(), url: z.string() })
export type IssueLink = z.infer<typeof issueLink>

export const pullRequestLink = z.object({
  number: z.int(),
  url: z.string(),
  base: z.string(),
  /** As it was last seen. */
  state: z.enum(['open', 'merged', 'closed']),
  /** The dispatches that went back to it, oldest first. */
  followUps: z.array(z.uuid()),
  /** What it needs a person for, or why it cannot be watched. */
  notice: z.string().nullable(),
  /** The checks that were failing when it was last seen. Null until then, and when the token cannot read them. */
  failedChecks: z.array(z.string()).nullable(),
})
export type PullRequestLink = z.infer<typeof pullRequestLink>

export const publication = z.object({
  state: z.enum(['pending', 'published', 'failed']),
  pullRequest: pullRequestLink.nullable(),
  error: failure.nullable(),
})
export type Publication = z.infer<typeof publication>

/** Something that the planner decided about a child, and why. */
export const decision = z.object({
  rule: z.enum([
    'order',
    'profile',
    'overflow',
    'context',
    'retry',
    'fallback',
    'delegation',
    'integrate',
    'review',
  ]),
  reason: z.string(),
})
export type Decision = z.infer<typeof decision>

export const attemptReceipt = z.object({
  number: z.int(),
  profile: z.string(),
  /** Null until the verdict. */
  accepted: z.boolean().nullable(),
  /** A long message is cut here. The event `attempt.judged` has all of it. */
  error: failure.nullable(),
  evidence: evidence.nullable(),
  waitedMs: z.int(),
  ranMs: z.int(),
})
export type AttemptReceipt = z.infer<typeof attemptReceipt>

export const childReceipt = z
  .object({
    id: z.uuid(),
    dispatchId: z.uuid(),
    taskId: z.string(),
    conversationId: z.uuid(),
    messageId: z.uuid(),
    state,
    /** The same as `state`, but for a queued child that waits for a person or a peer. */
    phase: z.enum(PHASES),
    attempt: z.int(),
    generation: z.int(),
    profile: z.string(),
    title: z.string(),
    dependsOn: z.array(z.string()),
    /** Its depth in the graph, from 1. */
    wave: z.int(),
    /** The child that it is a part of, or that delegated it. */
    parentId: z.uuid().nullable(),
    decisions: z.array(decision),
    attempts: z.array(attemptReceipt),
    /** Who has done what to it, oldest first. */
    acts: z.array(act).default([]),
    /** The child that this one resumes or retries, and the child that resumes or retries this one. */
    continues: z.uuid().nullable(),
    continuedBy: z.uuid().nullable(),
    /** The peer that holds its lease now. */
    heldBy: z.object({ peer: z.string(), expiresAt: time }).nullable(),
    /** That of its latest attempt. */
    evidence: evidence.nullable(),
    /** When the operator approved its production action. */
    approvedAt: time.nullable(),
    /** What its harness asked for, and what the providers said that they served. */
    models: z.array(z.object({ requested: z.string(), served: z.string().nullable() })),
    sandbox: sandboxMode,
    /** What its commands tried to reach and were refused, each as `network.allow` would name it. */
    refusedHosts: z.array(z.string()).default([]),
    issue: issueLink.nullable(),
    blockedBy: blocker.nullable(),
    checkpoint: z.object({ digest: z.string(), at: time }).nullable(),
    result: childResult.nullable(),
    publication: publication.nullable(),
    /** Null until somebody asks for its work to land, or discards it. */
    landing: landing.nullable(),
    error: failure.nullable(),
    usage,
    createdAt: time,
    startedAt: time.nullable(),
    finishedAt: time.nullable(),
  })
  .meta({ id: 'ChildReceipt' })
export type ChildReceipt = z.infer<typeof childReceipt>

/** Machines' time, at their pools' stated prices, so always an estimate. What is on hold may not all be used. */
export const computeCost = z.object({ costUsd: z.number(), heldUsd: z.number() })

export const backlogStatus = z.object({
  /** Whether it may still take issues. */
  isOpen: z.boolean(),
  /** Why it takes none just now, when that is more than a lack of room. */
  blockedBy: blocker.nullable(),
  /** What stopped it for good, which fails the dispatch. */
  error: failure.nullable(),
  /** The first of the issues with its labels that it did not take, once it has drained. */
  left: z.array(issueLink.extend({ reason: z.string() })),
  /** How the drafting of next issues for its goal ended. */
  drafted: z.object({ proposals: z.int(), error: failure.nullable() }).nullable(),
})
export type BacklogStatus = z.infer<typeof backlogStatus>

/** Why a dispatch was made from another. A `proof` checks the base commit of a backlog, and a `landing` what a target is to become. */
export const originKind = z.enum(['resume', 'retry', 'follow-up', 'proof', 'landing'])
export type OriginKind = z.infer<typeof originKind>

const kin = z.object({ kind: originKind, dispatchId: z.uuid() })

export const dispatchReceipt = z
  .object({
    id: z.uuid(),
    state,
    conversationId: z.uuid(),
    messageId: z.uuid(),
    snapshotDigest: z.string(),
    repository: z.string(),
    baseRef: z.string(),
    baseCommit: z.string(),
    sandbox: sandboxMode,
    /** The dispatch that this one was made from, and those that continue its work. All of them share one ceiling. */
    origin: kin.nullable(),
    continuedBy: z.array(kin),
    resumes: z.uuid().nullable(),
    resumedBy: z.uuid().nullable(),
    /** The failures for which it starts no more children, until it is told to go on. */
    pausedBy: failure.nullable(),
    /** The child to whose pull request this dispatch goes back. */
    followsUp: z.uuid().nullable(),
    goalId: z.uuid().nullable(),
    /** The watch that began it, or the work that it goes on with. Its ceiling is then that watch's for a day. */
    watchId: z.uuid().nullable().default(null),
    /** Who has done what to it as a whole, oldest first. */
    acts: z.array(act).default([]),
    acceptance,
    /** The peer that may delegate and accept for it while it is open. */
    coordinator: z.string().nullable(),
    backlog: backlogStatus
      .extend({
        labels: z.array(z.string()),
        limit: z.int(),
        /** The dispatch that checked its base. */
        proof: z.uuid().nullable(),
      })
      .nullable(),
    /** Claims that the forge would not take back. Oxfleet goes on trying. */
    stuckClaims: z.array(z.object({ issue: z.int(), error: failure })),
    cancelMode: z.enum(['checkpoint', 'drain']).nullable(),
    /** Somebody has asked for its results to land. */
    lands: z.boolean(),
    counts: z.record(state, z.int()),
    concurrency: z.int(),
    costCeilingUsd: z.number(),
    /** What counts against the ceiling, which the dispatches that continue one another share. */
    chargedUsd: z.number(),
    usage,
    compute: computeCost,
    createdAt: time,
    finishedAt: time.nullable(),
  })
  .meta({ id: 'DispatchReceipt' })
export type DispatchReceipt = z.infer<typeof dispatchReceipt>

/** An estimate, from what tasks of the same profile and model lately cost in the same repository. */
export const forecast = z.object({
  lowUsd: z.number(),
  highUsd: z.number(),
  /** How many earlier tasks it goes by. */
  basedOn: z.int(),
  /** What it may spend: its ceiling, or what is left of the day's if that is less. */
  availableUsd: z.number(),
  /** How many of the tasks that pays for. */
  likelyToFinish: z.int(),
})
export type Forecast = z.infer<typeof forecast>

/** What a dispatch request would do. */
export const preview = z.object({
  tasks: z.int(),
  waves: z.array(z.array(z.string())),
  /** Each task's id and title. */
  titles: z.array(z.tuple([z.string(), z.string()])),
  /** Each task that waits for others, and their ids. */
  links: z.array(z.tuple([z.string(), z.array(z.string())])).default([]),
  concurrency: z.int(),
  costCeilingUsd: z.number(),
  /** Null when there is no history to go by. */
  forecast: forecast.nullable(),
  sandbox: sandboxMode,
  /** Why the request would be refused under the present config, though it is well formed. */
  refusal: z.string().nullable(),
  setup: z.array(z.string()),
  validate: z.array(z.string()),
  /** How many tasks have no validation command. */
  unvalidated: z.int(),
  /** For a backlog. Its `tasks` are the issues that have these labels and are free now; some may be blocked. */
  labels: z.array(z.string()).nullable(),
  /** Whether its work ends as pull requests, or only as branches. */
  opensPullRequests: z.boolean(),
})
export type Preview = z.infer<typeof preview>

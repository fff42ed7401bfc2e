import type { Config } from '../config/schema.ts'
import type { Question, ReviewFinding } from '../contracts/delegation.ts'
import type { Acceptance, CancelMode, Task } from '../contracts/dispatch-request.ts'
import type { Steering } from '../contracts/events.ts'
import type { Evidence } from '../contracts/evidence.ts'
import type { LeaseView } from '../contracts/fleet.ts'
import type { Outcome, StopReason } from '../contracts/host-protocol.ts'
import type { Phase } from '../contracts/phases.ts'
import type { Blocker, ChildResult, Decision, Failure } from '../contracts/receipts.ts'
import type { WireName } from '../contracts/wires.ts'
import type { Mode, Terms } from '../planning/terms.ts'
import type { RetryRules } from './retry.ts'

/** What the lifecycle knows of a child. */
export interface Child {
  taskId: string
  phase: Phase
  mode: Mode
  terms: Pick<Terms, 'action'>
  parentId: string | null
  attempt: number
  attemptId: string | null
  leaseId: string | null
  hostLosses: number
  askedAboutChecks: boolean
  reviewRounds: number
  sentBack: number
  approvedAt: Date | null
  question: Question | null
  pendingResult: ChildResult | null
  cancelRequested: boolean
  cancelCause: Failure | null
}

/** What came of a lease, going by its evidence alone. */
export type Verdict =
  /** With an `objection`, it passed only with the tests or settings that it changed, and has not said why. */
  | { kind: 'passed'; result: ChildResult; objection?: Failure | undefined }
  | { kind: 'failed'; error: Failure; result: ChildResult | null }
  /** A peer's work passed every check but validation, which a host has yet to run. */
  | { kind: 'unvalidated' }
  /** The harness stopped to wait for sub-tasks, an answer or both. */
  | { kind: 'handed-over'; subTasks: Task[]; question: Question | null }
  | { kind: 'stopped' }
  | { kind: 'host-lost'; message: string }

export interface LeaseEnded {
  type: 'lease-ended'
  verdict: Verdict
  lease: { hostId: string | null; peer: string | null; outcome: Outcome | null }
  dispatch: { acceptance: Acceptance; cancelMode: CancelMode | null }
  recovery: Pick<Config['recovery'], 'maxHostLosses' | 'pauseAfterFailures'>
  /** Undefined when no harness could mend anything: the task only validates, or its profile has left the config. */
  retry: RetryRules | undefined
  /** The review that work which passed is to get, if any. */
  review?: Task | undefined
}

export interface ReviewEnded extends Pick<LeaseEnded, 'dispatch'> {
  type: 'review-ended'
  /** `findings` is null when it gave no answer, for the reason in `error`. */
  reviewer: { id: string; findings: ReviewFinding[] | null; error: Failure | null }
  maxRounds: number
}

export interface Cancelled {
  type: 'cancelled'
  /** Set when the whole dispatch is cancelled. */
  mode?: CancelMode
  /** Null when an operator asked. */
  cause: Failure | null
  lease: { state: LeaseView['state']; peer: string | null } | undefined
}

/** A person's or a coordinator's word on finished work. With `attempt`, it is about that attempt only. */
export type AcceptanceDecided = { by: string; attempt: number | undefined } & (
  | { type: 'accepted' }
  | { type: 'rejected'; reason: string; retry: boolean; cancelMode: CancelMode | null }
)

/** All that can happen to a child. */
export type ChildEvent =
  | { type: 'blocked'; blockedBy: Blocker; deferral?: Decision }
  | { type: 'dependency-failed'; error: Failure }
  /** `attemptId` is used if no attempt is open. */
  | { type: 'admitted'; leaseId: string; attemptId: string; profile: string; wire: WireName | null }
  | { type: 'placed' }
  | { type: 'unplaced'; blockedBy: Blocker | null }
  | { type: 'started' }
  | { type: 'saving' }
  | LeaseEnded
  | ReviewEnded
  | { type: 'approved'; at: Date }
  | { type: 'answered'; answer: Steering }
  | AcceptanceDecided
  | Cancelled

export type Patch = Partial<
  Omit<Child, 'taskId' | 'terms' | 'parentId'> & {
    blockedBy: Blocker | null
    result: ChildResult | null
    error: Failure | null
    feedback: Failure | null
    alreadyDone: null
    findings: null
    profile: string
    profileRequest: null
    isDeferred: boolean
    model: string | null
    wire: WireName | null
    avoidHostId: string | null
  }
>

/** What has to be done beside the patch, in the same transaction. */
export type StepEffect =
  | { do: 'record-evidence' | 'decide-evidence'; status: Evidence['status']; decidedBy: string | null }
  | { do: 'close-attempt'; error: Failure | null }
  | { do: 'note-decision'; decision: Decision }
  | { do: 'count-failure'; error: Failure; pauseAfter: number | null }
  | { do: 'add-sub-tasks'; tasks: Task[] }
  | { do: 'cancel-sub-tasks'; cause: Failure }
  | { do: 'release-lease'; reason: StopReason }
  | { do: 'tell-harness'; message: Steering }
  | { do: 'stop-lease' | 'end-failure-streak' | 'post-question' | 'record-approval' | 'publish' }

export interface Step {
  patch: Patch
  effects: StepEffect[]
}

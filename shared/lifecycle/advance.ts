import type { Question } from '../contracts/delegation.ts'
import type { Acceptance, CancelMode } from '../contracts/dispatch-request.ts'
import type { Evidence } from '../contracts/evidence.ts'
import type { Phase } from '../contracts/phases.ts'
import { ADMISSION_PHASES, isFinal, stateOf } from '../contracts/phases.ts'
import type { Blocker, ChildResult, Failure } from '../contracts/receipts.ts'
import type { ErrorCode } from '../errors/codes.ts'
import { traitsOf } from '../errors/codes.ts'
import { firstModeOf } from '../planning/terms.ts'
import {
  awaitingAcceptance,
  awaitingAnswer,
  awaitingDependencies,
  awaitingReview,
  phaseFor,
} from './blockers.ts'
import { objectTo, withReview } from './concerns.ts'
import type {
  AcceptanceDecided,
  Cancelled,
  Child,
  ChildEvent,
  LeaseEnded,
  Patch,
  ReviewEnded,
  Step,
  StepEffect,
  Verdict,
} from './events.ts'
import { statusOf } from './evidence.ts'
import { planRetry } from './retry.ts'

const NOTHING: Step = { patch: {}, effects: [] }
const HELD: readonly Phase[] = ['provisioning', 'running', 'checkpointing']

const moveTo = (phase: Phase, patch: Patch = {}, ...effects: StepEffect[]): Step => ({
  patch: { phase, blockedBy: null, ...patch },
  effects,
})
const after = (effects: StepEffect[], step: Step): Step => ({
  ...step,
  effects: [...effects, ...step.effects],
})
const refuse = (code: ErrorCode, message: string): Failure => ({ code, message })

/** How a new child waits. One that continues a child with an open `question` still needs the answer. */
export function begin(
  question: Question | null | undefined,
  unmet: readonly string[],
): { phase: Phase; blockedBy: Blocker | null } {
  if (question) return { phase: 'needs-answer', blockedBy: awaitingAnswer(question) }
  return { phase: 'queued', blockedBy: unmet.length > 0 ? awaitingDependencies(unmet) : null }
}

/**
 * A child's whole life: what each event makes of it, and what has to be done about that. An event that comes too late
 * changes nothing. A person's order that cannot be obeyed gives the failure that says why.
 */
export function advance(child: Child, event: ChildEvent): Step | Failure {
  const { phase } = child
  const awaitsAdmission = ADMISSION_PHASES.includes(phase)
  switch (event.type) {
    case 'blocked': {
      if (!awaitsAdmission) return NOTHING
      const { blockedBy, deferral: decision } = event
      return decision
        ? moveTo(phaseFor(blockedBy), { blockedBy, isDeferred: true }, { do: 'note-decision', decision })
        : moveTo(phaseFor(blockedBy), { blockedBy })
    }
    case 'dependency-failed':
      return awaitsAdmission ? moveTo('failed', { error: event.error }) : NOTHING
    case 'admitted': {
      if (!awaitsAdmission) return NOTHING
      const { type, attemptId, ...lease } = event
      const attempt = child.attemptId ? { attempt: child.attempt } : { attempt: child.attempt + 1, attemptId }
      return moveTo('admitted', { ...lease, ...attempt, profileRequest: null, isDeferred: false })
    }
    case 'placed':
      return phase === 'admitted' ? moveTo('provisioning') : NOTHING
    case 'unplaced': {
      if (phase !== 'admitted' && phase !== 'provisioning') return NOTHING
      const { blockedBy } = event
      const next = blockedBy && traitsOf(blockedBy.code).isQuota ? 'quota-blocked' : 'queued'
      return moveTo(next, { blockedBy, leaseId: null }, { do: 'release-lease', reason: 'no_host' })
    }
    case 'started':
      return phase === 'provisioning' ? moveTo('running') : NOTHING
    case 'saving':
      return phase === 'running' ? moveTo('checkpointing') : NOTHING
    case 'lease-ended': {
      if (!HELD.includes(phase)) return NOTHING
      const { patch, effects } = endLease(child, event)
      return { patch: { ...patch, leaseId: null }, effects }
    }
    case 'review-ended':
      return phase === 'needs-review' && child.pendingResult
        ? endReview(child, child.pendingResult, event)
        : NOTHING
    case 'approved':
      return approve(child, event.at)
    case 'answered': {
      if (phase !== 'needs-answer') return refuse('no_question', 'The child does not wait for an answer.')
      const content = `You asked: ${child.question?.text}\n\nThe answer: ${event.answer.content}`
      return moveTo(
        'queued',
        { question: null },
        { do: 'tell-harness', message: { ...event.answer, content } },
      )
    }
    case 'accepted':
    case 'rejected':
      return decide(child, event)
    case 'cancelled':
      return cancel(child, event)
  }
}

function endLease(child: Child, event: LeaseEnded): Step {
  const { verdict, lease, dispatch, recovery } = event
  if (verdict.kind === 'handed-over') return handOver(child, verdict, event)
  if (child.cancelRequested) return endCancelled(child, verdict)

  // An effect outside the repository may be repeated, so a production action needs a new approval to go on.
  const approval = child.mode === 'work' && child.phase !== 'provisioning' ? { approvedAt: null } : {}
  switch (verdict.kind) {
    case 'passed':
      return pass(child, verdict, event)
    case 'failed':
      return after([evidence(statusOf(lease.outcome, verdict.error))], failAttempt(child, verdict, event))
    case 'unvalidated':
      return moveTo('queued', { mode: 'validate' })
    case 'stopped':
      return after(lease.peer ? [evidence('missing')] : [], requeue(approval, dispatch.cancelMode))
    case 'host-lost': {
      const message = `It was interrupted more often than recovery.maxHostLosses allows. The last time: ${verdict.message}`
      return after(
        [evidence('missing')],
        child.hostLosses < recovery.maxHostLosses
          ? requeue({ ...approval, hostLosses: child.hostLosses + 1 }, dispatch.cancelMode)
          : failAttempt(child, { error: { code: 'host_lost', message }, result: null }, event),
      )
    }
  }
}

const evidence = (status: Evidence['status'], decidedBy: string | null = null): StepEffect => ({
  do: 'record-evidence',
  status,
  decidedBy,
})

/**
 * Work that passed only with its own changes to the checks is sent back once, for the harness to undo those or to say why.
 * Other work goes to its review, if the dispatch asks for one.
 */
function pass(
  child: Child,
  { result, objection }: Extract<Verdict, { kind: 'passed' }>,
  { review, dispatch }: LeaseEnded,
): Step {
  const { acceptance, cancelMode } = dispatch
  if (child.parentId) return after([evidence('aligned', 'checks')], complete(result))
  if (objection && !child.askedAboutChecks)
    return after([evidence('rejected')], sendBack(child, objection, { askedAboutChecks: true }, cancelMode))
  if (!review)
    return after([evidence('aligned', acceptance === 'manual' ? null : 'checks')], finish(result, acceptance))
  const reviewed = cancelMode
    ? drained({}, 'its review')
    : holdResult('needs-review', awaitingReview(result), result, { do: 'add-sub-tasks', tasks: [review] })
  return after([evidence('aligned')], reviewed)
}

/** Findings go back to the author for `maxRounds`. What is open after that, or a review with no answer, becomes a concern. */
function endReview(child: Child, result: ChildResult, { reviewer, maxRounds, dispatch }: ReviewEnded): Step {
  const { acceptance, cancelMode } = dispatch
  const { findings } = reviewer
  if (!findings && cancelMode) return drained({}, 'its review')
  if (findings?.length && child.reviewRounds < maxRounds) {
    const step = sendBack(child, objectTo(findings), { reviewRounds: child.reviewRounds + 1 }, cancelMode)
    return after([{ do: 'decide-evidence', status: 'rejected', decidedBy: 'review' }], step)
  }
  const decided: StepEffect[] =
    acceptance === 'manual' ? [] : [{ do: 'decide-evidence', status: 'aligned', decidedBy: 'checks' }]
  return after(decided, finish(withReview(result, reviewer), acceptance))
}

const sendBack = (child: Child, error: Failure, patch: Patch, cancelMode: CancelMode | null): Step =>
  tryAgain(child, error, { ...patch, sentBack: child.sentBack + 1 }, cancelMode)

/** The result is shown, but has no branch until it is accepted. */
const holdResult = (phase: Phase, blockedBy: Blocker, result: ChildResult, ...effects: StepEffect[]): Step =>
  moveTo(phase, { blockedBy, pendingResult: result, result: { ...result, branch: null } }, ...effects)

/** Nothing more is to be checked, so the child completes, unless the dispatch leaves that to a person. */
const finish = (result: ChildResult, acceptance: Acceptance): Step =>
  after(
    [{ do: 'end-failure-streak' }],
    acceptance === 'manual'
      ? holdResult('needs-acceptance', awaitingAcceptance(result), result)
      : complete(result),
  )

function complete(result: ChildResult): Step {
  const step = moveTo('completed', { result, pendingResult: null }, { do: 'close-attempt', error: null })
  return result.branch ? { ...step, effects: [...step.effects, { do: 'publish' }] } : step
}

/**
 * After a failed validation, or any other fault in an attempt: while the profile has retries left, the child goes back to
 * the queue, and its next attempt starts from the same files with the error as feedback. Otherwise the child fails, which
 * counts towards pausing its dispatch.
 */
function failAttempt(
  child: Child,
  { error, result }: { error: Failure; result: ChildResult | null },
  { retry, lease, dispatch, recovery }: LeaseEnded,
): Step {
  const mayRetry =
    retry &&
    child.attempt - child.sentBack <= retry.allowed &&
    !retry.isOutOfTime &&
    traitsOf(error.code).retried !== 'never'
  if (!mayRetry) {
    const counted: StepEffect = { do: 'count-failure', error, pauseAfter: recovery.pauseAfterFailures }
    return after(child.parentId ? [] : [counted], fail(error, { result }))
  }
  const { avoidsHost, decision, ...changes } = planRetry(error, child, retry)
  const patch = { ...changes, avoidHostId: avoidsHost ? lease.hostId : null }
  return after([{ do: 'note-decision', decision }], tryAgain(child, error, patch, dispatch.cancelMode))
}

const FORGOTTEN = { pendingResult: null, alreadyDone: null, findings: null }

const fail = (error: Failure, patch: Patch = {}): Step =>
  moveTo('failed', { ...FORGOTTEN, error, ...patch }, { do: 'close-attempt', error })

function tryAgain(child: Child, error: Failure, patch: Patch, cancelMode: CancelMode | null): Step {
  const fresh = { attemptId: null, approvedAt: null, result: null, mode: firstModeOf(child.terms) }
  const step = requeue({ ...FORGOTTEN, ...fresh, feedback: error, ...patch }, cancelMode)
  return after([{ do: 'close-attempt', error }], step)
}

/** The child needs another lease, which a dispatch that drains does not give. */
function requeue(patch: Patch, cancelMode: CancelMode | null): Step {
  if (!cancelMode) {
    const { question } = patch
    return question
      ? moveTo('needs-answer', { ...patch, blockedBy: awaitingAnswer(question) }, { do: 'post-question' })
      : moveTo('queued', patch)
  }
  return drained(patch, patch.feedback ? `another attempt after ${patch.feedback.code}` : 'another lease')
}

function drained(patch: Patch, lost: string): Step {
  const message = `Its dispatch was drained, so it did not get ${lost}. To go on from there, resume the dispatch.`
  return moveTo('cancelled', { ...patch, error: { code: 'drained', message } })
}

/** Even a child that ends here keeps its sub-tasks and its question, since its conversation expects them after a resume. */
function handOver(
  child: Child,
  { subTasks, question }: Extract<Verdict, { kind: 'handed-over' }>,
  { verdict, dispatch }: LeaseEnded,
): Step {
  const step = child.cancelRequested
    ? endCancelled(child, verdict)
    : requeue({ question }, dispatch.cancelMode)
  const added: StepEffect[] = subTasks.length > 0 ? [{ do: 'add-sub-tasks', tasks: subTasks }] : []
  if (step.patch.phase === 'cancelled') added.push(cancelSubTasks(child))
  return after(added, { ...step, patch: { ...step.patch, question } })
}

/** A cancel wins over the verdict. Work that could not be stored is the one thing that it must not hide. */
function endCancelled({ cancelCause }: Child, verdict: Verdict): Step {
  const isUnsaved = verdict.kind === 'failed' && verdict.error.code === 'checkpoint_failed'
  return moveTo('cancelled', { error: isUnsaved ? verdict.error : cancelCause }, evidence('cancelled'))
}

const cancelSubTasks = ({ taskId }: Child): StepEffect => ({
  do: 'cancel-sub-tasks',
  cause: { code: 'parent_cancelled', message: `"${taskId}", which it works for, was cancelled.` },
})

/** A child that nobody works on ends now. Any other ends when its lease has, so that its host can save the work. */
function cancel(child: Child, { mode, cause, lease }: Cancelled): Step {
  const { phase } = child
  const isFinishing =
    ['running', 'checkpointing', 'needs-review', 'needs-acceptance'].includes(phase) ||
    (child.mode === 'validate' && child.attempt > 0)
  if (isFinal(phase) || child.cancelRequested || (mode === 'drain' && isFinishing)) return NOTHING

  const release: StepEffect = { do: 'release-lease', reason: 'cancelled' }
  if (!lease || lease.state === 'reserved') {
    const effects = [...(lease ? [release] : []), ...(mode ? [] : [cancelSubTasks(child)])]
    return moveTo('cancelled', { error: cause, leaseId: null }, ...effects)
  }
  const patch = { cancelRequested: true, cancelCause: cause }
  // A peer has no checkpoint to take, so it is fenced at once.
  return { patch, effects: lease.state === 'released' ? [] : [lease.peer ? release : { do: 'stop-lease' }] }
}

/** A production action may be approved before its turn has come. */
function approve({ terms, approvedAt, phase }: Child, at: Date): Step | Failure {
  if (terms.action !== 'production') return refuse('no_approval_needed', 'It is not a production action.')
  if (approvedAt) return NOTHING
  if (isFinal(phase)) return refuse('child_final', `The child is already ${phase}.`)
  const step = phase === 'needs-approval' ? moveTo('queued') : NOTHING
  return { patch: { ...step.patch, approvedAt: at }, effects: [{ do: 'record-approval' }] }
}

function decide(child: Child, event: AcceptanceDecided): Step | Failure {
  const { phase, attempt, pendingResult } = child
  if ((event.attempt ?? attempt) !== attempt)
    return refuse('stale_attempt', `The child is at attempt ${attempt}, not ${event.attempt}.`)
  if (phase === 'completed' && event.type === 'accepted') return NOTHING
  if (phase !== 'needs-acceptance' || !pendingResult) {
    const advice = isFinal(phase) ? ' To have it worked on again, retry it with a message.' : ''
    return refuse(
      'nothing_to_accept',
      `No work of this child waits to be accepted: it is ${stateOf(phase)}.${advice}`,
    )
  }
  const status = event.type === 'accepted' ? 'aligned' : 'rejected'
  const decided: StepEffect[] = [{ do: 'decide-evidence', status, decidedBy: event.by }]
  if (event.type === 'accepted') return after(decided, complete(pendingResult))
  const error: Failure = { code: 'not_accepted', message: event.reason }
  return after(decided, event.retry ? tryAgain(child, error, {}, event.cancelMode) : fail(error))
}

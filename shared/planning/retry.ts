import type { Profile } from '../config/profiles.ts'
import type { Decision, Failure } from '../contracts/receipts.ts'

export interface Setback {
  error: Failure
  /** The number of the attempt that was not accepted. */
  attempt: number
  profile: Profile
  /** The profile's `fallbackProfile`, if that can work now. */
  fallback: Profile | undefined
  /** The child's own model, after an earlier retry. */
  model: string | null
  /** A task that joins others' work spends its first attempt on the merge. */
  isJoin: boolean
  mayDelegate: boolean
  isOutOfTime: boolean
}

export interface Retry {
  profile: string
  model: string | null
  avoidsHost: boolean
  feedback: Failure
  decision: Decision
}

/** These would only fail the same way again. */
const NOT_RETRIED = ['sandbox_unavailable', 'checkpoint_failed', 'nothing_to_merge', 'task_cost_ceiling']
const HARNESS_ERRORS = ['harness_failed', 'harness_silent', 'harness_looping', 'reply_unfinished']

const REFINEMENTS: Record<string, string> = {
  no_report:
    'End with a message that is the whole report: what you found, where, and what you could not settle.',
  read_only_changed: 'Undo every change to the files, and describe in your report what you would change.',
  deadline_exceeded: 'Do not search on. Report what you have found, and what is still open.',
}
const REFINEMENT =
  'Restate the question in one sentence, look only at what answers it, and name the files that you rely on.'
const SPLIT =
  'Do not try it whole again. Break what is left into smaller tasks, each of which can be checked by itself,'

/** What to do differently in the next attempt, or undefined when there is to be none. */
export function planRetry(setback: Setback): Retry | undefined {
  const { error, attempt, profile, fallback } = setback
  const allowed = profile.maxRetries + Number(setback.isJoin)
  if (attempt > allowed || setback.isOutOfTime || NOT_RETRIED.includes(error.code)) return undefined
  const cause = `Attempt ${attempt} ended with ${error.code}`

  // Its own retryModel is tried before the task leaves a profile, since the model may be what failed.
  const isNewModel = profile.retryModel !== undefined && profile.retryModel !== setback.model
  if (fallback && !isNewModel && HARNESS_ERRORS.includes(error.code)) {
    const reason = `${cause}, so the task moves from ${profile.name} to ${fallback.name}.`
    return {
      profile: fallback.name,
      model: null,
      avoidsHost: false,
      feedback: error,
      decision: { rule: 'fallback', reason },
    }
  }

  const { advice, how } = {
    repeat: { advice: '', how: '' },
    refine: { advice: REFINEMENTS[error.code] ?? REFINEMENT, how: ', and a refined prompt' },
    split: {
      advice: `${SPLIT} and ${setback.mayDelegate ? 'hand them to the delegate tool' : 'do them one at a time'}.`,
      how: ', and is told to break it into smaller tasks',
    },
    otherHost: { advice: '', how: ', on another host if there is one' },
  }[profile.onRetry]
  const model = profile.retryModel ?? null
  return {
    profile: profile.name,
    model,
    avoidsHost: profile.onRetry === 'otherHost',
    feedback: advice ? { ...error, message: `${error.message}\n\n${advice}` } : error,
    decision: {
      rule: 'retry',
      reason: `${cause}. Retry ${attempt} of ${allowed} goes on from its work${model ? ` on ${model}` : ''}, with the failure as feedback${how}.`,
    },
  }
}

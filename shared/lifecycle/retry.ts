import type { Profile } from '../config/profiles.ts'
import type { Decision, Failure } from '../contracts/receipts.ts'
import type { ErrorCode } from '../errors/codes.ts'
import { traitsOf } from '../errors/codes.ts'

export interface RetryRules {
  /** How many retries the child may have. */
  allowed: number
  isOutOfTime: boolean
  profile: Pick<Profile, 'name' | 'onRetry' | 'retryModel'>
  /** The name of the profile's `fallbackProfile`, if that can work now. */
  fallback: string | undefined
  /** The child's own model, after an earlier retry. */
  model: string | null
  mayDelegate: boolean
}

export interface Retry {
  profile: string
  model: string | null
  avoidsHost: boolean
  feedback: Failure
  decision: Decision
}

const REFINEMENTS: Partial<Record<ErrorCode, string>> = {
  no_report:
    'End with a message that is the whole report: what you found, where, and what you could not settle.',
  read_only_changed: 'Undo every change to the files, and describe in your report what you would change.',
  deadline_exceeded: 'Do not search on. Report what you have found, and what is still open.',
}
const REFINEMENT =
  'Restate the question in one sentence, look only at what answers it, and name the files that you rely on.'
const SPLIT =
  'Do not try it whole again. Break what is left into smaller tasks, each of which can be checked by itself,'

/** What to do differently after the child's latest attempt has failed. */
export function planRetry(
  error: Failure,
  { attempt, sentBack }: { attempt: number; sentBack: number },
  rules: RetryRules,
): Retry {
  const { allowed, profile, fallback } = rules
  const cause = `Attempt ${attempt} ended with ${error.code}`

  // Its own retryModel is tried before the task leaves a profile, since the model may be what failed.
  const isNewModel = profile.retryModel !== undefined && profile.retryModel !== rules.model
  if (fallback && !isNewModel && traitsOf(error.code).retried === 'fallback') {
    const reason = `${cause}, so the task moves from ${profile.name} to ${fallback}.`
    return {
      profile: fallback,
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
      advice: `${SPLIT} and ${rules.mayDelegate ? 'hand them to the delegate tool' : 'do them one at a time'}.`,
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
      reason: `${cause}. Retry ${attempt - sentBack} of ${allowed} goes on from its work${model ? ` on ${model}` : ''}, with the failure as feedback${how}.`,
    },
  }
}

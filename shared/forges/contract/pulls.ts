import type { LandingMethod } from '../../contracts/landing.ts'

export interface PullRequest {
  number: number
  url: string
  state: 'open' | 'merged' | 'closed'
  branch: string
  base: string
  head: string
  /** The commit that merging made on the base, if the forge says. */
  mergeCommit: string | null
  isDraft: boolean
  /** Differs after a push, a review or another base. A check does not change it. */
  version: string
}

/** What stands between an open pull request and its merge. */
export interface Standing {
  checks: 'none' | 'pending' | 'passed' | 'failed'
  /** The standing verdicts of people who can write. */
  approvals: number
  changeRequests: number
  /** Its base's protection is known to forbid the merge as things are. */
  isBlocked: boolean
}

export interface MergeOrder {
  /** Nothing is merged unless this is still its head. */
  head: string
  method: LandingMethod
  title: string
  message: string
  /** Whether `head` has taken in all of its base. */
  isUpToDate: boolean
}

/** `queued`: the forge's own queue has taken it. `later`: it is not ready, or has just changed. `behind`: it must take its base in. */
export type MergeAnswer = 'merged' | 'queued' | 'later' | 'behind' | { refusal: string }

export interface NewPullRequest {
  title: string
  body: string
  branch: string
  base: string
  isDraft: boolean
}

/** A reason to go back to a pull request. */
export interface Objection {
  /** Names it for good: `check NAME` or `review ID`. */
  cause: string
  title: string
  /** It is about an account or a setting, so no change to the code would answer it. */
  isAboutAccess?: boolean
  /** Reading the evidence costs further requests, so it is left until it is needed. */
  readEvidence(): Promise<string>
}

/** A review that has been submitted. */
export interface Review {
  id: number
  author: string | undefined
  /** `comment` leaves its author's earlier verdict standing, and `none` is one that was dismissed. */
  verdict: 'changes' | 'approved' | 'none' | 'comment'
  body: string
  submittedAt: Date
  /** How many inline comments it has, where a later reply joins it and makes no review of its own. */
  comments?: number
}

export interface InlineComment {
  id: number
  author: string | undefined
  createdAt: Date
  /** The file, and the lines that it is about. */
  place: string
  body: string
  isReply: boolean
}

/** Pull requests, their checks and reviews, and merging. */
export interface PullRequests {
  /** The newest of a branch, in any state, among those made after `since`. */
  find(branch: string, since: Date): Promise<PullRequest | undefined>
  get(number: number): Promise<PullRequest>
  listOpen(): Promise<PullRequest[]>
  open(request: NewPullRequest): Promise<PullRequest>
  /** Opens one with the words of a closed one, into another base. */
  replace(number: number, base: string): Promise<PullRequest>
  retarget(number: number, base: string): Promise<void>
  close(number: number): Promise<void>
  /** An approval from before `changedAt` is not among its `approvals`. */
  readStanding(pull: PullRequest, changedAt?: Date): Promise<Standing>
  merge(number: number, order: MergeOrder): Promise<MergeAnswer>

  /** Undefined when the token may read none of its checks. */
  listFailedChecks(commit: string): Promise<Objection[] | undefined>
  /** Oldest first. */
  listReviews(number: number): Promise<Review[]>
  listInlineComments(number: number, review: Review): Promise<InlineComment[]>
  /** Those of `reviews` that are standing requests for changes by people who can write. */
  findChangeRequests(number: number, reviews: readonly Review[]): Promise<Objection[]>
}

export const describeReview = ({ body }: Review, inline: readonly InlineComment[]): string =>
  [body, ...inline.map(({ place, body }) => `${place}\n\n${body}`)].filter(Boolean).join('\n\n')

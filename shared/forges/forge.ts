import type { LandingMethod } from '../contracts/landing.ts'

export interface Issue {
  number: number
  url: string
  title: string
  body: string
  isOpen: boolean
  isPullRequest: boolean
  labels: string[]
}

export type NewIssue = Pick<Issue, 'title' | 'body' | 'labels'>
export type IssueFilter = { labels?: readonly string[]; withClosed?: boolean }

/** What an issue waits for, by the forge's own dependencies. */
export interface Prerequisite {
  /** Null for an issue of another repository. */
  number: number | null
  url: string
  isOpen: boolean
}

export interface Comment {
  /** Null for an account that was deleted. */
  author: string | null
  body: string
}

export interface PullRequest {
  number: number
  url: string
  state: 'open' | 'merged' | 'closed'
  base: string
  head: string
  /** The commit that merging made on the base, if the forge says. */
  mergeCommit: string | null
  isDraft: boolean
  /** The forge does not hold it to be mergeable. Gitea says that too while it is finding out. */
  mayConflict: boolean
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
  /** Reading the evidence costs further requests, so it is left until it is needed. */
  readEvidence(): Promise<string>
}

/**
 * One repository on a forge. Every method throws a `OxfleetError`. A write that fails with `forge_unavailable` may have
 * been made all the same, so the caller looks before it tries again.
 */
export interface Forge {
  describe(): Promise<{ defaultBranch: string; isReadOnly: boolean }>
  /** Whether the account may push to the repository. */
  canWrite(login: string): Promise<boolean>

  listLabels(): Promise<string[]>
  /** Makes the label if there is none of that name. */
  addLabel(issue: number, label: string): Promise<void>
  /** A label that the issue does not carry is no error. */
  removeLabel(issue: number, label: string): Promise<void>

  /** Newest first, with no pull requests. A page is read only when the one before has been used up. */
  listIssues(filter: IssueFilter): AsyncIterable<Issue>
  /** Undefined when it does not exist, or was deleted or moved to another repository. */
  findIssue(number: number): Promise<Issue | undefined>
  listPrerequisites(issue: Issue): Promise<Prerequisite[]>
  createIssue(issue: NewIssue): Promise<Issue>

  /** Of an issue or a pull request, oldest first. */
  listComments(number: number): Promise<Comment[]>
  addComment(number: number, body: string): Promise<void>

  /** The pull request of a branch, in any state, among those made after `since`. */
  findPullRequest(branch: string, since: Date): Promise<PullRequest | undefined>
  getPullRequest(number: number): Promise<PullRequest>
  openPullRequest(request: NewPullRequest): Promise<PullRequest>
  retarget(number: number, base: string): Promise<void>
  closePullRequest(number: number): Promise<void>
  readStanding(pull: PullRequest): Promise<Standing>
  merge(number: number, order: MergeOrder): Promise<MergeAnswer>

  listFailedChecks(commit: string): Promise<Objection[]>
  /** The standing requests for changes by people who can write. */
  listChangeRequests(number: number): Promise<Objection[]>
}

export const hasLabel = (labels: readonly string[], name: string): boolean =>
  labels.some((label) => label.toLowerCase() === name.toLowerCase())

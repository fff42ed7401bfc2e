export interface Issue {
  number: number
  url: string
  title: string
  body: string
  /** Null for an account that was deleted. */
  author: string | null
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

/** Times are by the forge's clock. */
export interface DatedComment extends Comment {
  id: string
  /** That of its issue or pull request. */
  number: number
  createdAt: Date
  updatedAt: Date
}

/** Issues, their labels and their comments. Pull requests have their comments here too. */
export interface IssueTracker {
  listLabels(): Promise<string[]>
  /** Makes the label if there is none of that name. */
  addLabel(issue: number, label: string): Promise<void>
  /** A label that the issue does not carry is no error. */
  removeLabel(issue: number, label: string): Promise<void>

  /** Newest first, with no pull requests. A page is read only when the one before has been used up. */
  list(filter: IssueFilter): AsyncIterable<Issue>
  /** Undefined when it does not exist, or was deleted or moved to another repository. */
  find(number: number): Promise<Issue | undefined>
  listPrerequisites(issue: Issue): Promise<Prerequisite[]>
  /** Whether somebody who cannot write may have changed its words since it last got one of `labels`. */
  mayHaveChanged(issue: Issue, labels: readonly string[]): Promise<boolean>
  create(issue: NewIssue): Promise<Issue>
  close(number: number): Promise<void>

  /** Oldest first. */
  listComments(number: number): Promise<Comment[]>
  /** Those made or edited since a time: on all issues where the forge can list that, and else on `numbers`. */
  listCommentsSince(since: Date, numbers: () => Promise<number[]>): Promise<DatedComment[]>
  addComment(number: number, body: string): Promise<void>
  /** Shows that a comment has been seen, where the forge has reactions. A repeat changes nothing. */
  acknowledge(commentId: string): Promise<void>
}

export const hasLabel = (labels: readonly string[], name: string): boolean =>
  labels.some((label) => label.toLowerCase() === name.toLowerCase())

import { z } from 'zod'
import { collect } from '../../runtime/turns.ts'
import {
  type DatedComment,
  hasLabel,
  type Issue,
  type IssueTracker,
  type Prerequisite,
} from '../contract/issues.ts'
import { account, moment, withQuery } from '../rest/api.ts'
import { issueFields, listedComment, RestIssues, toIssue } from '../rest/issues.ts'
import type { GitHubApi } from './api.ts'

/** Only GraphQL has the edits of a body. Those come newest first. */
const HISTORY = `query($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) { issue(number: $number) {
  createdAt
  userContentEdits(first: 100) { nodes { createdAt: editedAt actor: editor { login } } }
  renames: timelineItems(last: 100, itemTypes: [RENAMED_TITLE_EVENT]) { nodes { ... on RenamedTitleEvent { createdAt actor { login } } } }
  labellings: timelineItems(last: 100, itemTypes: [LABELED_EVENT]) { nodes { ... on LabeledEvent { createdAt label { name } } } }
} } }`

const edits = z.object({ nodes: z.array(z.object({ createdAt: moment, actor: account })) })
const history = z.object({
  createdAt: moment,
  userContentEdits: edits,
  renames: edits,
  labellings: z.object({
    nodes: z.array(z.object({ createdAt: moment, label: z.object({ name: z.string() }) })),
  }),
})
const historyReply = z.object({ data: z.object({ repository: z.object({ issue: history }) }) })

export class GitHubIssues extends RestIssues<GitHubApi> implements IssueTracker {
  /** The issues that were last seen with no prerequisite, for which no request is needed. */
  readonly #free = new WeakSet<Issue>()

  protected override readonly issue = issueFields
    .extend({ issue_dependencies_summary: z.object({ total_blocked_by: z.int() }).optional() })
    .transform((fields) => {
      const issue = toIssue(fields)
      if (!fields.issue_dependencies_summary?.total_blocked_by) this.#free.add(issue)
      return issue
    })

  async listPrerequisites(issue: Issue): Promise<Prerequisite[]> {
    if (this.#free.has(issue)) return []
    const found = await collect(
      this.api.list(`${this.root}/issues/${issue.number}/dependencies/blocked_by`, this.issue),
    )
    const place = (url: string) => url.replace(/\/\w+\/\d+$/, '')
    return found.map(({ number, url, isOpen }) => ({
      number: place(url) === place(issue.url) ? number : null,
      url,
      isOpen,
    }))
  }

  /** Only its author and those who can write may edit it. */
  async mayHaveChanged({ number, author }: Issue, labels: readonly string[]): Promise<boolean> {
    const { owner, name } = this.api.opening.location
    const body = { query: HISTORY, variables: { owner, name, number } }
    const { data } = await this.api.read({ method: 'POST', url: this.api.graphql, body }, historyReply)
    const { createdAt, userContentEdits, renames, labellings } = data.data.repository.issue
    const labelledAt = Math.max(
      ...labellings.nodes.flatMap(({ createdAt, label }) => (hasLabel(labels, label.name) ? +createdAt : [])),
    )
    // Once a body has been edited, its first version is listed as an edit too.
    return [...userContentEdits.nodes.filter((edit) => edit.createdAt > createdAt), ...renames.nodes].some(
      (edit) => +edit.createdAt >= labelledAt && (edit.actor?.login ?? author) === author,
    )
  }

  listCommentsSince(since: Date): Promise<DatedComment[]> {
    const url = withQuery(`${this.root}/issues/comments`, { since: since.toISOString().replace(/\.\d+/, '') })
    return collect(this.api.list(url, listedComment))
  }
}

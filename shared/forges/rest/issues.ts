import { z } from 'zod'
import { collect } from '../../runtime/turns.ts'
import { unlessMissing } from '../contract/forge-error.ts'
import {
  type Comment,
  type DatedComment,
  hasLabel,
  type Issue,
  type IssueFilter,
  type NewIssue,
} from '../contract/issues.ts'
import { account, moment, type RestApi, withQuery, words } from './api.ts'

const label = z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])

export const issueFields = z.object({
  number: z.int(),
  html_url: z.string(),
  title: words,
  body: words,
  user: account,
  state: z.string(),
  labels: z.array(label).nullish(),
  pull_request: z.unknown().optional(),
})

export const toIssue = (issue: z.infer<typeof issueFields>): Issue => ({
  number: issue.number,
  url: issue.html_url,
  title: issue.title,
  body: issue.body,
  author: issue.user?.login ?? null,
  isOpen: issue.state === 'open',
  isPullRequest: Boolean(issue.pull_request),
  labels: issue.labels ?? [],
})

export const commentFields = z.object({
  id: z.coerce.string(),
  user: account,
  body: words,
  created_at: moment,
  updated_at: moment,
})

export const toComment = (comment: z.infer<typeof commentFields>, number: number): DatedComment => ({
  ...{ id: comment.id, number, author: comment.user?.login ?? null, body: comment.body },
  ...{ createdAt: comment.created_at, updatedAt: comment.updated_at },
})

/** In a repository's list, only its address says what a comment is on. */
export const listedComment = commentFields
  .extend({ html_url: z.string() })
  .transform((comment) => toComment(comment, Number(/\/(\d+)#/.exec(comment.html_url)?.[1] ?? 0)))

export abstract class RestIssues<Api extends RestApi = RestApi> {
  protected readonly api: Api
  protected readonly root: string
  protected readonly issue: z.ZodType<Issue> = issueFields.transform(toIssue)
  protected readonly issueFilter: Record<string, string> = {}

  constructor(api: Api) {
    this.api = api
    this.root = api.root
  }

  listLabels(): Promise<string[]> {
    return collect(this.api.list(`${this.root}/labels`, label))
  }

  addLabel(issue: number, name: string): Promise<void> {
    return this.api.write('POST', `${this.root}/issues/${issue}/labels`, { labels: [name] })
  }

  async removeLabel(issue: number, name: string): Promise<void> {
    const url = `${this.root}/issues/${issue}/labels/${encodeURIComponent(name)}`
    await this.api.write('DELETE', url).catch(unlessMissing)
  }

  async *list({ labels = [], withClosed = false }: IssueFilter) {
    // The forge's filter only saves pages. Gitea ignores a label that it does not know, and a comma means "and".
    const narrowest = labels.find((name) => !name.includes(','))
    const query = {
      ...this.issueFilter,
      state: withClosed ? 'all' : 'open',
      ...(narrowest && { labels: narrowest }),
    }
    for await (const issue of this.api.list(withQuery(`${this.root}/issues`, query), this.issue)) {
      if (!issue.isPullRequest && labels.every((name) => hasLabel(issue.labels, name))) yield issue
    }
  }

  async find(number: number): Promise<Issue | undefined> {
    const issue = await this.api.get(`${this.root}/issues/${number}`, this.issue).catch(unlessMissing)
    // A token that has lost sight of the repository gets 404 too, which must not pass for a deleted issue.
    if (!issue) await this.api.describe()
    return issue?.number === number ? issue : undefined
  }

  create(issue: NewIssue): Promise<Issue> {
    return this.api.send({ method: 'POST', url: `${this.root}/issues`, body: issue }, this.issue)
  }

  close(number: number): Promise<void> {
    return this.api.write('PATCH', `${this.root}/issues/${number}`, { state: 'closed' })
  }

  async listComments(number: number): Promise<Comment[]> {
    const comment = z.object({ user: account, body: words })
    const comments = await collect(this.api.list(`${this.root}/issues/${number}/comments`, comment))
    return comments.map(({ user, body }) => ({ author: user?.login ?? null, body }))
  }

  acknowledge(commentId: string): Promise<void> {
    return this.api.write('POST', `${this.root}/issues/comments/${commentId}/reactions`, { content: 'eyes' })
  }

  addComment(number: number, body: string): Promise<void> {
    return this.api.write('POST', `${this.root}/issues/${number}/comments`, { body })
  }
}

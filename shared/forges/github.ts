import { z } from 'zod'
import { collect } from '../runtime/turns.ts'
import { tail } from '../text/text.ts'
import type {
  Forge,
  Issue,
  MergeAnswer,
  MergeOrder,
  NewPullRequest,
  Prerequisite,
  PullRequest,
} from './forge.ts'
import { Throttled, unlessMissing } from './forge-error.ts'
import {
  account,
  type Check,
  issueFields,
  pullFields,
  RestForge,
  type Review,
  toIssue,
  toMergeAnswer,
  toPullRequest,
  withQuery,
  words,
} from './rest-forge.ts'

const PAGE = { per_page: 100 }
const LOG_LENGTH = 8000
const ANNOTATIONS = 30

const checkRun = z.object({
  id: z.int(),
  name: words,
  conclusion: words,
  details_url: words,
  app: z.object({ slug: words }).nullish(),
  output: z.object({ title: words, summary: words, text: words, annotations_count: z.int() }),
})

const VERDICTS: Record<string, Review['verdict']> = {
  CHANGES_REQUESTED: 'changes',
  APPROVED: 'approved',
  DISMISSED: 'none',
}

/** A run that was cancelled, has gone stale or needs an action has not passed, and says nothing of the work. */
const CONCLUSIONS: Record<string, Check['state']> = {
  ...{ success: 'passed', neutral: 'passed', skipped: 'passed' },
  ...{ failure: 'failed', timed_out: 'failed' },
}

const ENQUEUE =
  'mutation($id: ID!, $head: GitObjectID!) { enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId } }'

/** GitHub, and GitHub Enterprise. */
export class GitHub extends RestForge implements Forge {
  /** The issues that were last seen with no prerequisite, for which no request is needed. */
  readonly #free = new WeakSet<Issue>()

  protected override readonly issue = issueFields
    .extend({ issue_dependencies_summary: z.object({ total_blocked_by: z.int() }).optional() })
    .transform((fields) => {
      const issue = toIssue(fields)
      if (!fields.issue_dependencies_summary?.total_blocked_by) this.#free.add(issue)
      return issue
    })

  protected list<Item>(url: string, item: z.ZodType<Item>): AsyncIterable<Item> {
    return this.follow(withQuery(url, PAGE), z.array(item))
  }

  async canWrite(login: string): Promise<boolean> {
    const url = `${this.root}/collaborators/${encodeURIComponent(login)}/permission`
    const answer = await this.get(url, z.object({ permission: z.string() })).catch(unlessMissing)
    return answer?.permission === 'admin' || answer?.permission === 'write'
  }

  async listPrerequisites(issue: Issue): Promise<Prerequisite[]> {
    if (this.#free.has(issue)) return []
    const found = await collect(
      this.list(`${this.root}/issues/${issue.number}/dependencies/blocked_by`, this.issue),
    )
    const place = (url: string) => url.replace(/\/\w+\/\d+$/, '')
    return found.map(({ number, url, isOpen }) => ({
      number: place(url) === place(issue.url) ? number : null,
      url,
      isOpen,
    }))
  }

  async findPullRequest(branch: string): Promise<PullRequest | undefined> {
    const url = withQuery(`${this.root}/pulls`, { head: `${this.location.owner}:${branch}`, state: 'all' })
    const pull = (await collect(this.list(url, pullFields), PAGE.per_page)).find(
      ({ head }) => head.ref === branch,
    )
    return pull && toPullRequest(pull)
  }

  async openPullRequest({ title, body, branch, base, isDraft }: NewPullRequest): Promise<PullRequest> {
    const request = { title, body, head: branch, base, draft: isDraft }
    return toPullRequest(await this.send('POST', `${this.root}/pulls`, request, pullFields))
  }

  async merge(number: number, { head, method, title, message }: MergeOrder): Promise<MergeAnswer> {
    const url = `${this.root}/pulls/${number}`
    const order = { sha: head, merge_method: method, commit_title: title, commit_message: message }
    const answer = await this.send('PUT', `${url}/merge`, order, z.unknown()).then(
      () => 'merged' as const,
      toMergeAnswer,
    )
    if (typeof answer === 'string' || !/merge queue/i.test(answer.refusal)) return answer
    const { node_id: id } = await this.get(url, z.object({ node_id: z.string() }))
    const graphql = `${this.location.forge.apiUrl.replace(/\/v3$/, '')}/graphql`
    const reply = z.object({ errors: z.array(z.object({ message: words })).default([]) })
    const [error] = (await this.send('POST', graphql, { query: ENQUEUE, variables: { id, head } }, reply))
      .errors
    return !error || /already in the queue/i.test(error.message) ? 'queued' : { refusal: error.message }
  }

  protected async isBlocked({ number }: PullRequest): Promise<boolean> {
    const pull = await this.get(`${this.root}/pulls/${number}`, z.object({ mergeable_state: words }))
    return pull.mergeable_state === 'blocked'
  }

  protected async listChecks(commit: string): Promise<Check[]> {
    const page = z.object({ check_runs: z.array(checkRun) }).transform(({ check_runs }) => check_runs)
    const runs = await collect(
      this.follow(withQuery(`${this.root}/commits/${commit}/check-runs`, PAGE), page),
    )
    const checks = runs.map((run) => ({
      state: CONCLUSIONS[run.conclusion] ?? 'pending',
      cause: `check ${run.name}`,
      title: `The check "${run.name}" ${run.conclusion === 'failure' ? 'failed' : 'timed out'}`,
      readEvidence: () => this.#describeRun(run),
    }))
    const statuses = withQuery(`${this.root}/commits/${commit}/status`, PAGE)
    return [...checks, ...(await this.listStatuses(statuses, 'state'))]
  }

  async #describeRun({ id, output, details_url, app }: z.infer<typeof checkRun>): Promise<string> {
    const annotation = z.object({ path: words, start_line: z.int(), message: words })
    const annotations =
      output.annotations_count > 0
        ? await collect(this.list(`${this.root}/check-runs/${id}/annotations`, annotation), ANNOTATIONS)
        : []
    return [
      output.title,
      output.summary,
      output.text,
      ...annotations.map(({ path, start_line, message }) => `${path}:${start_line}: ${message}`),
      app?.slug === 'github-actions' && (await this.#readLog(id)),
      details_url,
    ]
      .filter(Boolean)
      .join('\n')
  }

  /** An Actions job says what failed only in its log, which may have expired or need a permission of its own. */
  async #readLog(jobId: number): Promise<string> {
    const log = await this.get(`${this.root}/actions/jobs/${jobId}/logs`, words).catch((error) =>
      error instanceof Throttled ? Promise.reject(error) : '',
    )
    const end = log.indexOf('\n', log.lastIndexOf('##[error]'))
    const untilFailure = log.includes('##[error]') && end > 0 ? log.slice(0, end) : log
    return tail(tail(untilFailure, 4 * LOG_LENGTH).replace(/^\S+Z /gm, ''), LOG_LENGTH)
  }

  protected listReviews(number: number): Promise<Review[]> {
    const review = z
      .object({ id: z.int(), user: account, state: z.string(), body: words })
      .transform(({ id, user, state, body }) => ({
        id,
        author: user?.login,
        verdict: VERDICTS[state] ?? 'comment',
        body,
      }))
    return collect(this.list(`${this.root}/pulls/${number}/reviews`, review))
  }
}

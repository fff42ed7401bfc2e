import { z } from 'zod'
import type { Location } from '../config/repositories.ts'
import { hasCode, messageOf, OxfleetError } from '../errors/errors.ts'
import { collect } from '../runtime/turns.ts'
import { withoutNul } from '../text/text.ts'
import type { IssueFilter, NewIssue } from './forge.ts'
import {
  type Comment,
  hasLabel,
  type Issue,
  type MergeAnswer,
  type Objection,
  type PullRequest,
  type Standing,
} from './forge.ts'
import { unlessMissing } from './forge-error.ts'
import type { Transport, Write } from './transport.ts'

/** Anybody may have written it, and Postgres's `text` has no room for NUL. */
export const words = z
  .string()
  .nullish()
  .transform((text) => withoutNul(text ?? ''))

export const account = z.object({ login: z.string().optional() }).nullish()
export const label = z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])

export const issueFields = z.object({
  number: z.int(),
  html_url: z.string(),
  title: words,
  body: words,
  state: z.string(),
  labels: z.array(label).nullish(),
  pull_request: z.unknown().optional(),
})

export const toIssue = (issue: z.infer<typeof issueFields>): Issue => ({
  number: issue.number,
  url: issue.html_url,
  title: issue.title,
  body: issue.body,
  isOpen: issue.state === 'open',
  isPullRequest: Boolean(issue.pull_request),
  labels: issue.labels ?? [],
})

export const pullFields = z.object({
  number: z.int(),
  html_url: z.string(),
  state: z.string(),
  merged: z.boolean().optional(),
  merged_at: z.string().nullish(),
  merge_commit_sha: z.string().nullish(),
  draft: z.boolean().nullish(),
  mergeable: z.boolean().nullish(),
  created_at: z.string(),
  // Once a branch is deleted, Gitea has its name only in `label`.
  head: z.object({ ref: z.string(), label: z.string().nullish(), sha: words }),
  base: z.object({ ref: z.string() }),
})

export function toPullRequest(pull: z.infer<typeof pullFields>): PullRequest {
  const isMerged = Boolean(pull.merged || pull.merged_at)
  return {
    number: pull.number,
    url: pull.html_url,
    state: isMerged ? 'merged' : pull.state === 'open' ? 'open' : 'closed',
    base: pull.base.ref,
    head: pull.head.sha,
    // Until the merge, GitHub names a trial commit here.
    mergeCommit: (isMerged && pull.merge_commit_sha) || null,
    isDraft: pull.draft === true,
    mayConflict: pull.mergeable === false,
  }
}

const inlineComment = z.object({ path: words, body: words, diff_hunk: words })

export interface Review {
  id: number
  author: string | undefined
  /** `comment` leaves its author's earlier verdict standing. */
  verdict: 'changes' | 'approved' | 'none' | 'comment'
  body: string
}

export interface Check extends Objection {
  state: 'pending' | 'passed' | 'failed'
}

/** Reads a forge's refusal of a merge, which it gives as a 405 or a 409 whatever the cause. */
export function toMergeAnswer(error: unknown): MergeAnswer {
  const [, status, said = ''] =
    (hasCode(error, 'forge_refused') && /gave (405|409|422): (.*)/.exec(messageOf(error))) || []
  if (!status) throw error
  if (/behind|not up to date|is out of date/i.test(said)) return 'behind'
  return status === '409' || /try again|try the merge again|not mergeable/i.test(said)
    ? 'later'
    : { refusal: said }
}

/** What the three forges' APIs have in common, which is most of GitHub's shape. */
export abstract class RestForge {
  protected readonly location: Location
  protected readonly root: string
  protected readonly transport: Transport
  readonly #guard: Write['guard']

  constructor(location: Location, transport: Transport, guard?: Write['guard']) {
    this.location = location
    this.root = `${location.forge.apiUrl}/repos/${location.owner}/${location.name}`
    this.transport = transport
    this.#guard = guard
  }

  abstract canWrite(login: string): Promise<boolean>
  /** Every item of the list at `url`, which may have a query already. */
  protected abstract list<Item>(url: string, item: z.ZodType<Item>): AsyncIterable<Item>

  protected async get<Shape>(url: string, shape: z.ZodType<Shape>): Promise<Shape> {
    return this.#parse(shape, (await this.transport.read(url)).data, url)
  }

  protected async send<Shape>(
    method: Write['method'],
    url: string,
    body: Write['body'],
    shape: z.ZodType<Shape>,
  ) {
    const { data } = await this.transport.write({ method, url, body, guard: this.#guard })
    return this.#parse(shape, data, url)
  }

  /** Follows `Link` headers. `page` finds the items in each reply. */
  protected async *follow<Item>(first: string, page: z.ZodType<Item[]>): AsyncIterable<Item> {
    for (let url: string | undefined = first; url; ) {
      const { data, next } = await this.transport.read(url)
      yield* this.#parse(page, data, url)
      url = next
    }
  }

  #parse<Shape>(shape: z.ZodType<Shape>, data: unknown, url: string): Shape {
    const parsed = shape.safeParse(data)
    if (parsed.success) return parsed.data
    const [{ path = [] } = {}] = parsed.error.issues
    const what = path.length > 0 ? ` (at ${z.core.toDotPath(path)})` : ''
    const message = `The answer from ${url} is not what a forge of the kind "${this.location.forge.kind}" gives${what}.`
    throw new OxfleetError('forge_unavailable', message)
  }

  async describe() {
    const permissions = z.object({ pull: z.boolean().optional(), push: z.boolean().optional() }).nullish()
    const repository = await this.get(this.root, z.object({ default_branch: z.string(), permissions }))
    // For an app's token GitHub says that nothing at all is allowed, which cannot be so.
    const isReadOnly = repository.permissions?.pull === true && repository.permissions.push === false
    return { defaultBranch: repository.default_branch, isReadOnly }
  }

  listLabels(): Promise<string[]> {
    return collect(this.list(`${this.root}/labels`, label))
  }

  async addLabel(issue: number, name: string): Promise<void> {
    await this.send('POST', `${this.root}/issues/${issue}/labels`, { labels: [name] }, z.unknown())
  }

  async removeLabel(issue: number, name: string): Promise<void> {
    const url = `${this.root}/issues/${issue}/labels/${encodeURIComponent(name)}`
    await this.send('DELETE', url, undefined, z.unknown()).catch(unlessMissing)
  }

  protected readonly issue: z.ZodType<Issue> = issueFields.transform(toIssue)
  protected readonly issueFilter: Record<string, string> = {}

  async *listIssues({ labels = [], withClosed = false }: IssueFilter) {
    // The forge's filter only saves pages. Gitea ignores a label that it does not know, and a comma means "and".
    const narrowest = labels.find((name) => !name.includes(','))
    const query = {
      ...this.issueFilter,
      state: withClosed ? 'all' : 'open',
      ...(narrowest && { labels: narrowest }),
    }
    for await (const issue of this.list(withQuery(`${this.root}/issues`, query), this.issue)) {
      if (!issue.isPullRequest && labels.every((name) => hasLabel(issue.labels, name))) yield issue
    }
  }

  async findIssue(number: number): Promise<Issue | undefined> {
    const issue = await this.get(`${this.root}/issues/${number}`, this.issue).catch(unlessMissing)
    // A token that has lost sight of the repository gets 404 too, which must not pass for a deleted issue.
    if (!issue) await this.describe()
    return issue?.number === number ? issue : undefined
  }

  createIssue(issue: NewIssue): Promise<Issue> {
    return this.send('POST', `${this.root}/issues`, issue, this.issue)
  }

  async listComments(number: number): Promise<Comment[]> {
    const comment = z.object({ user: account, body: words })
    const comments = await collect(this.list(`${this.root}/issues/${number}/comments`, comment))
    return comments.map(({ user, body }) => ({ author: user?.login ?? null, body }))
  }

  async addComment(number: number, body: string): Promise<void> {
    await this.send('POST', `${this.root}/issues/${number}/comments`, { body }, z.unknown())
  }

  async getPullRequest(number: number): Promise<PullRequest> {
    return toPullRequest(await this.get(`${this.root}/pulls/${number}`, pullFields))
  }

  async retarget(number: number, base: string): Promise<void> {
    await this.send('PATCH', `${this.root}/pulls/${number}`, { base }, z.unknown())
  }

  async closePullRequest(number: number): Promise<void> {
    await this.send('PATCH', `${this.root}/pulls/${number}`, { state: 'closed' }, z.unknown())
  }

  protected abstract listChecks(commit: string): Promise<Check[]>
  /** Oldest first. */
  protected abstract listReviews(number: number): Promise<Review[]>
  protected abstract isBlocked(pull: PullRequest, approvals: number): Promise<boolean>

  async listFailedChecks(commit: string): Promise<Objection[]> {
    return (await this.listChecks(commit)).filter(({ state }) => state === 'failed')
  }

  async readStanding(pull: PullRequest): Promise<Standing> {
    const [checks, verdicts] = await Promise.all([
      this.listChecks(pull.head),
      this.#listVerdicts(pull.number),
    ])
    const count = (wanted: Review['verdict']) => verdicts.filter(({ verdict }) => verdict === wanted).length
    const states = new Set(checks.map(({ state }) => state))
    return {
      checks: (['failed', 'pending', 'passed'] as const).find((state) => states.has(state)) ?? 'none',
      approvals: count('approved'),
      changeRequests: count('changes'),
      isBlocked: await this.isBlocked(pull, count('approved')),
    }
  }

  /** Commit statuses, of which the forge lists the latest for each name. */
  protected async listStatuses(url: string, state: 'state' | 'status'): Promise<Check[]> {
    const status = z.object({
      context: words,
      description: words,
      target_url: words,
      state: words,
      status: words,
    })
    const page = z.object({ statuses: z.array(status).nullish() }).transform(({ statuses }) => statuses ?? [])
    return (await collect(this.follow(url, page))).map(
      ({ context, description, target_url, [state]: said }) => ({
        state: said === 'pending' ? 'pending' : said === 'failure' || said === 'error' ? 'failed' : 'passed',
        cause: `check ${context}`,
        title: `The check "${context}" failed`,
        readEvidence: async () => [description, target_url].filter(Boolean).join('\n'),
      }),
    )
  }

  /** The last verdict of each reviewer who can write. */
  async #listVerdicts(number: number): Promise<Review[]> {
    const verdicts = (await this.listReviews(number)).filter(({ verdict }) => verdict !== 'comment')
    const standing: Review[] = []
    for (const [author, review] of new Map(verdicts.map((review) => [review.author, review]))) {
      if (review.verdict !== 'none' && author && (await this.canWrite(author))) standing.push(review)
    }
    return standing
  }

  async listChangeRequests(number: number): Promise<Objection[]> {
    const objections: Objection[] = []
    for (const { id, author, verdict, body } of await this.#listVerdicts(number)) {
      if (verdict !== 'changes') continue
      const readEvidence = async () => {
        const url = `${this.root}/pulls/${number}/reviews/${id}/comments`
        const inline = (await collect(this.list(url, inlineComment))).map(
          ({ path, diff_hunk, body }) =>
            `In ${path}:\n${diff_hunk.split('\n').slice(-6).join('\n')}\n\n${body}`,
        )
        return [body, ...inline].filter(Boolean).join('\n\n')
      }
      objections.push({ cause: `review ${id}`, title: `${author} asked for changes`, readEvidence })
    }
    return objections
  }
}

export function withQuery(url: string, query: Record<string, string | number>): string {
  const pairs = Object.entries(query).map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
  return `${url}${url.includes('?') ? '&' : '?'}${pairs.join('&')}`
}

import { z } from 'zod'
import { hasCode, messageOf } from '../../errors/errors.ts'
import { collect } from '../../runtime/turns.ts'
import {
  describeReview,
  type InlineComment,
  type MergeAnswer,
  type NewPullRequest,
  type Objection,
  type PullRequest,
  type Review,
  type Standing,
} from '../contract/pulls.ts'
import { account, moment, type RestApi, withQuery, words } from './api.ts'

export const pullFields = z.object({
  number: z.int(),
  html_url: z.string(),
  state: z.string(),
  merged: z.boolean().optional(),
  merged_at: z.string().nullish(),
  merge_commit_sha: z.string().nullish(),
  draft: z.boolean().nullish(),
  created_at: z.string(),
  updated_at: words,
  // Once a branch is deleted, Gitea has its name only in `label`.
  head: z.object({ ref: z.string(), label: z.string().nullish(), sha: words }),
  base: z.object({ ref: z.string() }),
})
export type PullFields = z.infer<typeof pullFields>

export function toPullRequest(pull: PullFields): PullRequest {
  const isMerged = Boolean(pull.merged || pull.merged_at)
  return {
    number: pull.number,
    url: pull.html_url,
    state: isMerged ? 'merged' : pull.state === 'open' ? 'open' : 'closed',
    branch: pull.head.ref,
    base: pull.base.ref,
    head: pull.head.sha,
    // Until the merge, GitHub names a trial commit here.
    mergeCommit: (isMerged && pull.merge_commit_sha) || null,
    isDraft: pull.draft === true,
    version: [pull.updated_at, pull.head.sha, pull.base.ref].join(' '),
  }
}

export interface Check extends Objection {
  name: string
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

/** Vercel's words for a commit whose author is not in its team. */
const ABOUT_ACCESS = /authorization required|must have access to|matching the commit author/i

/** Commit statuses, of which the forge lists the latest for each name. */
export async function listStatuses(api: RestApi, url: string, state: 'state' | 'status'): Promise<Check[]> {
  const status = z.object({
    context: words,
    description: words,
    target_url: words,
    state: words,
    status: words,
  })
  const page = z.object({ statuses: z.array(status).nullish() }).transform(({ statuses }) => statuses ?? [])
  return (await collect(api.follow(url, page))).map(
    ({ context, description, target_url, [state]: said }) => ({
      name: context,
      state: said === 'pending' ? 'pending' : said === 'failure' || said === 'error' ? 'failed' : 'passed',
      cause: `check ${context}`,
      title: `The check "${context}" failed`,
      isAboutAccess: ABOUT_ACCESS.test(description),
      readEvidence: async () => [description, target_url].filter(Boolean).join('\n'),
    }),
  )
}

const inlineComment = z.object({
  ...{ id: z.int(), user: account, created_at: moment, path: words, body: words, diff_hunk: words },
  in_reply_to_id: z.int().nullish(),
})

export abstract class RestPulls<Api extends RestApi = RestApi> {
  protected readonly api: Api
  protected readonly root: string

  constructor(api: Api) {
    this.api = api
    this.root = api.root
  }

  /** Undefined when the token may read none. */
  protected abstract listChecks(commit: string): Promise<Check[] | undefined>
  protected abstract isBlocked(pull: PullRequest, approvals: number): Promise<boolean>
  /** The body that asks for it. */
  protected abstract toRequest(request: NewPullRequest): object
  abstract listReviews(number: number): Promise<Review[]>

  async get(number: number): Promise<PullRequest> {
    return toPullRequest(await this.api.get(`${this.root}/pulls/${number}`, pullFields))
  }

  async listOpen(): Promise<PullRequest[]> {
    const url = withQuery(`${this.root}/pulls`, { state: 'open' })
    return (await collect(this.api.list(url, pullFields))).map(toPullRequest)
  }

  async open(request: NewPullRequest): Promise<PullRequest> {
    await this.api.opening.transport.pacing.takePullRequest()
    const call = { method: 'POST', url: `${this.root}/pulls`, body: this.toRequest(request) } as const
    return toPullRequest(await this.api.send(call, pullFields))
  }

  async replace(number: number, base: string): Promise<PullRequest> {
    const old = await this.api.get(
      `${this.root}/pulls/${number}`,
      pullFields.extend({ title: words, body: words }),
    )
    const body = `${old.body}\n\nThis replaces #${number}, which was closed when its base branch was deleted.`
    return this.open({ ...toPullRequest(old), title: old.title, body, base })
  }

  retarget(number: number, base: string): Promise<void> {
    return this.api.write('PATCH', `${this.root}/pulls/${number}`, { base })
  }

  close(number: number): Promise<void> {
    return this.api.write('PATCH', `${this.root}/pulls/${number}`, { state: 'closed' })
  }

  async listFailedChecks(commit: string): Promise<Objection[] | undefined> {
    return (await this.#listHeeded(commit))?.filter(({ state }) => state === 'failed')
  }

  async readStanding(pull: PullRequest, changedAt = new Date(0)): Promise<Standing> {
    const [checks = [], reviews] = await Promise.all([
      this.#listHeeded(pull.head),
      this.listReviews(pull.number),
    ])
    const verdicts = await this.#findVerdicts(reviews)
    const count = (wanted: Review['verdict']) => verdicts.filter(({ verdict }) => verdict === wanted).length
    const states = new Set(checks.map(({ state }) => state))
    return {
      checks: (['failed', 'pending', 'passed'] as const).find((state) => states.has(state)) ?? 'none',
      // A forge's times are in whole seconds.
      approvals: verdicts.filter(
        ({ verdict, submittedAt }) => verdict === 'approved' && +submittedAt + 1000 > +changedAt,
      ).length,
      changeRequests: count('changes'),
      isBlocked: await this.isBlocked(pull, count('approved')),
    }
  }

  /** Where replies join their review, nothing marks them but an earlier comment on the same line. */
  async listInlineComments(number: number, review: Review): Promise<InlineComment[]> {
    const url = `${this.root}/pulls/${number}/reviews/${review.id}/comments`
    const all = await collect(this.api.list(url, inlineComment))
    return all.map(
      ({ id, user, created_at: createdAt, path, body, diff_hunk: hunk, in_reply_to_id: above }) => ({
        ...{ id, author: user?.login, createdAt, body },
        place: `In ${path}:\n${hunk.split('\n').slice(-6).join('\n')}`,
        isReply:
          review.comments === undefined
            ? Boolean(above)
            : all.some((other) => other.id < id && other.path === path && other.diff_hunk === hunk),
      }),
    )
  }

  async findChangeRequests(number: number, reviews: readonly Review[]): Promise<Objection[]> {
    const verdicts = reviews.some(({ verdict }) => verdict === 'changes')
      ? await this.#findVerdicts(reviews)
      : []
    return verdicts
      .filter(({ verdict }) => verdict === 'changes')
      .map((review) => ({
        cause: `review ${review.id}`,
        title: `${review.author} asked for changes`,
        readEvidence: async () => describeReview(review, await this.listInlineComments(number, review)),
      }))
  }

  async #listHeeded(commit: string): Promise<Check[] | undefined> {
    return (await this.listChecks(commit))?.filter(({ name }) => !this.api.opening.isIgnoredCheck(name))
  }

  /** The last verdict of each reviewer who can write. */
  async #findVerdicts(reviews: readonly Review[]): Promise<Review[]> {
    const verdicts = reviews.filter(({ verdict }) => verdict !== 'comment')
    const standing: Review[] = []
    for (const [author, review] of new Map(verdicts.map((review) => [review.author, review]))) {
      if (review.verdict !== 'none' && author && (await this.api.canWrite(author))) standing.push(review)
    }
    return standing
  }
}

import { z } from 'zod'
import type {
  MergeAnswer,
  MergeOrder,
  NewPullRequest,
  PullRequest,
  PullRequests,
  Review,
} from '../contract/pulls.ts'
import { account, moment, withQuery, words } from '../rest/api.ts'
import {
  type Check,
  listStatuses,
  pullFields,
  RestPulls,
  toMergeAnswer,
  toPullRequest,
} from '../rest/pulls.ts'
import { type GiteaApi, PAGE } from './api.ts'

const CLOCK_SKEW_MS = 86_400_000

/** The others are a draft, and a request for a review. */
const VERDICTS: Record<string, Review['verdict']> = {
  REQUEST_CHANGES: 'changes',
  APPROVED: 'approved',
  COMMENT: 'comment',
}

export class GiteaPulls extends RestPulls<GiteaApi> implements PullRequests {
  /** Gitea cannot filter by branch. */
  async find(branch: string, since: Date): Promise<PullRequest | undefined> {
    for await (const pull of this.api.list(withQuery(`${this.root}/pulls`, { state: 'all' }), pullFields)) {
      if (pull.head.ref === branch || pull.head.label === branch) return toPullRequest(pull)
      if (Date.parse(pull.created_at) < since.getTime() - CLOCK_SKEW_MS) break
    }
    return undefined
  }

  merge(number: number, { head, method, title, message }: MergeOrder): Promise<MergeAnswer> {
    const order = { Do: method, head_commit_id: head, MergeTitleField: title, MergeMessageField: message }
    return this.api
      .write('POST', `${this.root}/pulls/${number}/merge`, order)
      .then(() => 'merged', toMergeAnswer)
  }

  async listReviews(number: number): Promise<Review[]> {
    const review = z.object({
      id: z.int(),
      user: account,
      state: z.string(),
      dismissed: z.boolean(),
      body: words,
      updated_at: moment,
      comments_count: z.int(),
    })
    // A review that began as a draft keeps the time of that as `submitted_at`.
    return (await this.api.count(`${this.root}/pulls/${number}/reviews`, review)).flatMap(
      ({ id, user, state, dismissed, body, updated_at: submittedAt, comments_count: comments }) => {
        const given = VERDICTS[state]
        const verdict = dismissed && given !== 'comment' ? 'none' : given
        return given && verdict ? { id, author: user?.login, verdict, body, submittedAt, comments } : []
      },
    )
  }

  protected toRequest({ title, body, branch, base, isDraft }: NewPullRequest): object {
    return { title: isDraft ? `WIP: ${title.replace(/^WIP: /, '')}` : title, body, head: branch, base }
  }

  protected listChecks(commit: string): Promise<Check[]> {
    return listStatuses(this.api, withQuery(`${this.root}/commits/${commit}/status`, PAGE), 'status')
  }

  protected async isBlocked({ base }: PullRequest, approvals: number): Promise<boolean> {
    const url = `${this.root}/branches/${encodeURIComponent(base)}`
    return approvals < (await this.api.get(url, z.object({ required_approvals: z.int() }))).required_approvals
  }
}

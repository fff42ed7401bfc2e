import { z } from 'zod'
import { collect } from '../../runtime/turns.ts'
import type {
  MergeAnswer,
  MergeOrder,
  NewPullRequest,
  PullRequest,
  PullRequests,
  Review,
  Standing,
} from '../contract/pulls.ts'
import { account, moment, withQuery, words } from '../rest/api.ts'
import { pullFields, RestPulls, toMergeAnswer, toPullRequest } from '../rest/pulls.ts'
import { type GitHubApi, PAGE } from './api.ts'
import { GitHubChecks } from './checks.ts'

/** A review that is `PENDING` is its author's draft. */
const VERDICTS: Record<string, Review['verdict']> = {
  CHANGES_REQUESTED: 'changes',
  APPROVED: 'approved',
  DISMISSED: 'none',
  COMMENTED: 'comment',
}

const ENQUEUE =
  'mutation($id: ID!, $head: GitObjectID!) { enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId } }'

export class GitHubPulls extends RestPulls<GitHubApi> implements PullRequests {
  readonly #checks = new GitHubChecks(this.api)

  async find(branch: string): Promise<PullRequest | undefined> {
    const head = `${this.api.opening.location.owner}:${branch}`
    const url = withQuery(`${this.root}/pulls`, { head, state: 'all' })
    const pulls = await collect(this.api.list(url, pullFields), PAGE.per_page)
    return pulls.map(toPullRequest).find((pull) => pull.branch === branch)
  }

  async merge(number: number, { head, method, title, message }: MergeOrder): Promise<MergeAnswer> {
    const url = `${this.root}/pulls/${number}`
    const order = { sha: head, merge_method: method, commit_title: title, commit_message: message }
    const answer = await this.api
      .write('PUT', `${url}/merge`, order)
      .then(() => 'merged' as const, toMergeAnswer)
    if (typeof answer === 'string' || !/merge queue/i.test(answer.refusal)) return answer
    const { node_id: id } = await this.api.get(url, z.object({ node_id: z.string() }))
    const reply = z.object({ errors: z.array(z.object({ message: words })).default([]) })
    const body = { query: ENQUEUE, variables: { id, head } }
    const [error] = (await this.api.send({ method: 'POST', url: this.api.graphql, body }, reply)).errors
    return !error || /already in the queue/i.test(error.message) ? 'queued' : { refusal: error.message }
  }

  /** Of the checks that the token cannot see, only the pull request's own state tells. */
  override async readStanding(pull: PullRequest, changedAt?: Date): Promise<Standing> {
    const standing = await super.readStanding(pull, changedAt)
    const isInDoubt = this.#checks.isPartial && standing.checks !== 'failed'
    return isInDoubt && /^(unstable|unknown)$/.test(await this.#readState(pull))
      ? { ...standing, checks: 'pending' }
      : standing
  }

  async listReviews(number: number): Promise<Review[]> {
    const review = z.object({
      id: z.int(),
      user: account,
      state: z.string(),
      body: words,
      submitted_at: moment.catch(new Date(0)),
    })
    const all = await collect(this.api.list(`${this.root}/pulls/${number}/reviews`, review))
    return all.flatMap(({ id, user, state, body, submitted_at: submittedAt }) => {
      const verdict = VERDICTS[state]
      return verdict ? { id, author: user?.login, verdict, body, submittedAt } : []
    })
  }

  protected toRequest({ title, body, branch, base, isDraft }: NewPullRequest): object {
    return { title, body, head: branch, base, draft: isDraft }
  }

  protected listChecks(commit: string) {
    return this.#checks.list(commit)
  }

  protected async isBlocked(pull: PullRequest): Promise<boolean> {
    return (await this.#readState(pull)) === 'blocked'
  }

  async #readState({ number }: PullRequest): Promise<string> {
    return (await this.api.get(`${this.root}/pulls/${number}`, z.object({ mergeable_state: words })))
      .mergeable_state
  }
}

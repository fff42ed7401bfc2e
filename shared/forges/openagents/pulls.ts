import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { pause } from '../../runtime/timing.ts'
import { collect } from '../../runtime/turns.ts'
import type { MergeAnswer, MergeOrder, NewPullRequest, PullRequest, PullRequests } from '../contract/pulls.ts'
import { withQuery } from '../rest/api.ts'
import { pullFields, RestPulls, toMergeAnswer, toPullRequest } from '../rest/pulls.ts'

const AWAIT_MERGE = { everyMs: 1000, times: 60 }

const stack = z.object({
  number: z.int(),
  entries: z.array(z.object({ observed_head_oid: z.string(), pull_request: z.object({ number: z.int() }) })),
})

/** It has neither checks nor reviews. */
export class OpenAgentsPulls extends RestPulls implements PullRequests {
  async find(branch: string): Promise<PullRequest | undefined> {
    for await (const pull of this.api.list(withQuery(`${this.root}/pulls`, { state: 'all' }), pullFields)) {
      if (pull.head.ref === branch) return this.get(toPullRequest(pull).number)
    }
    return undefined
  }

  override async get(number: number): Promise<PullRequest> {
    return withHead(await super.get(number), await this.api.opening.listBranches())
  }

  override async listOpen(): Promise<PullRequest[]> {
    const [pulls, branches] = await Promise.all([super.listOpen(), this.api.opening.listBranches()])
    return pulls.filter(({ state }) => state === 'open').map((pull) => withHead(pull, branches))
  }

  /**
   * Only a stack can be merged. But a stack refuses another base, and rewrites its branches, so a pull request gets one of its own
   * at the last moment. The merge gives the trunk the head's own files, which must therefore have all of the trunk's.
   */
  async merge(number: number, order: MergeOrder): Promise<MergeAnswer> {
    return order.isUpToDate ? this.#mergeAsStack(number, order).catch(toMergeAnswer) : 'behind'
  }

  async #mergeAsStack(number: number, { head, method }: MergeOrder): Promise<MergeAnswer> {
    const stacks = await collect(this.api.list(`${this.root}/stacks`, stack))
    const old = stacks.find(({ entries }) =>
      entries.some(({ pull_request }) => pull_request.number === number),
    )
    if (old && old.entries.length > 1)
      return { refusal: `Somebody has put it in stack ${old.number}. Merge it there.` }
    if (old) await this.#order('POST', `stacks/${old.number}/dissolve`, {}, z.unknown())
    const { base } = await super.get(number)
    const made = await this.#order('POST', 'stacks', { trunk_ref: base, pull_requests: [number] }, stack)
    if (made.entries[0]?.observed_head_oid !== head) return 'later'
    const path = `pulls/${number}/merge-async`
    const begun = await this.#order(
      'PUT',
      path,
      { merge_method: method },
      z.object({ operation_id: z.coerce.string() }),
    )
    for (let looks = 0; looks < AWAIT_MERGE.times; looks++) {
      const url = `${this.root}/${path}/${begun.operation_id}`
      const { merge_status: status } = await this.api.get(url, z.object({ merge_status: z.string() }))
      if (status !== 'pending')
        return status === 'merged' ? status : { refusal: `The merge of stack ${made.number} failed.` }
      await pause(AWAIT_MERGE.everyMs)
    }
    return 'later'
  }

  #order<Shape>(method: 'POST' | 'PUT', path: string, body: object, shape: z.ZodType<Shape>): Promise<Shape> {
    return this.api.send(
      { method, url: `${this.root}/${path}`, body, headers: { 'idempotency-key': randomUUID() } },
      shape,
    )
  }

  protected toRequest({ title, body, branch, base, isDraft }: NewPullRequest): object {
    const { owner, name } = this.api.opening.location
    return { title, body, head: branch, head_repository: `${owner}/${name}`, base, draft: isDraft }
  }

  listReviews = async () => []
  protected listChecks = async () => []
  protected isBlocked = async () => false
}

/** Its API gives the head that a pull request was opened with. */
function withHead(pull: PullRequest, branches: ReadonlyMap<string, string>): PullRequest {
  const head = (pull.state === 'open' && branches.get(`refs/heads/${pull.branch}`)) || pull.head
  return { ...pull, head, version: `${pull.version} ${head}` }
}

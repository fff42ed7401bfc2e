import { z } from 'zod'
import { collect } from '../runtime/turns.ts'
import type { Forge, Issue, NewPullRequest, Prerequisite, PullRequest } from './forge.ts'
import { account, pullFields, RestForge, toPullRequest, withQuery } from './rest-forge.ts'

/** OpenAgents Forge. It has neither checks nor reviews. */
export class OpenAgents extends RestForge implements Forge {
  /** Most lists are wrapped in an object, under the last word of their path. */
  protected async *list<Item>(url: string, item: z.ZodType<Item>): AsyncIterable<Item> {
    const name = new URL(url).pathname.split('/').at(-1) ?? ''
    const wrapped = z.looseObject({ pagination: z.object({ total_pages: z.int() }).optional() })
    const reply = z
      .union([
        z.array(z.unknown()).transform((items) => ({ items, pages: 1 })),
        wrapped.transform((fields) => ({ items: fields[name], pages: fields.pagination?.total_pages ?? 1 })),
      ])
      .pipe(z.object({ items: z.any(), pages: z.int() }))
      .pipe(z.object({ items: z.array(item), pages: z.int() }))
    for (let page = 1, last = 1; page <= last; page++) {
      const { items, pages } = await this.get(page === 1 ? url : withQuery(url, { page }), reply)
      yield* items
      last = pages
    }
  }

  /** Those who can be assigned are the repository's members. */
  async canWrite(login: string): Promise<boolean> {
    return (await collect(this.list(`${this.root}/assignees`, account))).some((user) => user?.login === login)
  }

  async listPrerequisites({ number, url }: Issue): Promise<Prerequisite[]> {
    const graph = z.object({ blocked_by: z.array(z.object({ number: z.int(), state: z.string() })) })
    const { blocked_by } = await this.get(`${this.root}/issues/${number}/dependencies`, graph)
    return blocked_by.map(({ number, state }) => ({
      number,
      url: url.replace(/\d+$/, String(number)),
      isOpen: state === 'open',
    }))
  }

  async findPullRequest(branch: string): Promise<PullRequest | undefined> {
    for await (const pull of this.list(withQuery(`${this.root}/pulls`, { state: 'all' }), pullFields)) {
      if (pull.head.ref === branch) return toPullRequest(pull)
    }
    return undefined
  }

  async openPullRequest({ title, body, branch, base, isDraft }: NewPullRequest): Promise<PullRequest> {
    const { owner, name } = this.location
    const request = { title, body, head: branch, head_repository: `${owner}/${name}`, base, draft: isDraft }
    return toPullRequest(await this.send('POST', `${this.root}/pulls`, request, pullFields))
  }

  merge = async () => ({
    refusal: 'OpenAgents merges only through its own stacks, which Oxfleet does not use.',
  })
  protected listChecks = async () => []
  protected listReviews = async () => []
  protected isBlocked = async () => false
}

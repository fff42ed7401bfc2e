import { z } from 'zod'
import { collect } from '../../runtime/turns.ts'
import type { Forge } from '../contract/forge.ts'
import { unlessMissing } from '../contract/forge-error.ts'
import type { DatedComment, Issue, IssueTracker, Prerequisite } from '../contract/issues.ts'
import { account, type Opening, RestApi, withQuery } from '../rest/api.ts'
import { commentFields, RestIssues, toComment } from '../rest/issues.ts'
import { OpenAgentsPulls } from './pulls.ts'

class OpenAgentsApi extends RestApi {
  /** Most lists are wrapped in an object, under the last word of their path. */
  async *list<Item>(url: string, item: z.ZodType<Item>): AsyncIterable<Item> {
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
}

class OpenAgentsIssues extends RestIssues implements IssueTracker {
  async listPrerequisites({ number, url }: Issue): Promise<Prerequisite[]> {
    const graph = z.object({ blocked_by: z.array(z.object({ number: z.int(), state: z.string() })) })
    const { blocked_by } = await this.api.get(`${this.root}/issues/${number}/dependencies`, graph)
    return blocked_by.map(({ number, state }) => ({
      number,
      url: url.replace(/\d+$/, String(number)),
      isOpen: state === 'open',
    }))
  }

  /** Its API has neither edits nor the times of labels. */
  mayHaveChanged = async () => false

  override acknowledge = async () => {}

  async listCommentsSince(since: Date, numbers: () => Promise<number[]>): Promise<DatedComment[]> {
    const found: DatedComment[] = []
    for (const number of await numbers()) {
      const listing = this.api.list(`${this.root}/issues/${number}/comments`, commentFields)
      for (const comment of (await collect(listing).catch(unlessMissing)) ?? [])
        found.push(toComment(comment, number))
    }
    return found.filter(({ updatedAt }) => updatedAt >= since)
  }
}

/** OpenAgents Forge. One scope covers all that a token does. */
export function openOpenAgents(opening: Opening): Forge {
  const api = new OpenAgentsApi(opening)
  return {
    issues: new OpenAgentsIssues(api),
    pulls: new OpenAgentsPulls(api),
    describe: () => api.describe(),
    canWrite: (login) => api.canWrite(login),
    findObstacles: async () => [],
  }
}

import { z } from 'zod'
import { unlessMissing } from '../contract/forge-error.ts'
import { RestApi, withQuery } from '../rest/api.ts'

export const PAGE = { per_page: 100 }

export class GitHubApi extends RestApi {
  readonly graphql = `${this.opening.location.forge.apiUrl.replace(/\/v3$/, '')}/graphql`

  list<Item>(url: string, item: z.ZodType<Item>): AsyncIterable<Item> {
    return this.follow(withQuery(url, PAGE), z.array(item))
  }

  async canWrite(login: string): Promise<boolean> {
    const url = `${this.root}/collaborators/${encodeURIComponent(login)}/permission`
    const answer = await this.get(url, z.object({ permission: z.string() })).catch(unlessMissing)
    return answer?.permission === 'admin' || answer?.permission === 'write'
  }
}

import { z } from 'zod'
import { messageOf } from '../../errors/errors.ts'
import { unlessForbidden } from '../contract/forge-error.ts'
import { account, RestApi, withQuery } from '../rest/api.ts'

export const PAGE = { limit: 50 }

const WRITING = /^(write|admin|owner)$/
const team = z.object({ permission: z.string(), units_map: z.record(z.string(), z.string()).nullish() })

export class GiteaApi extends RestApi {
  #assignees: Promise<(string | undefined)[]> | undefined
  #hasReadingTeam: Promise<boolean> | undefined

  list<Item>(url: string, item: z.ZodType<Item>): AsyncIterable<Item> {
    const page = z
      .array(item)
      .nullable()
      .transform((items) => items ?? [])
    return this.follow(withQuery(url, PAGE), page)
  }

  /** For lists that are paged, but send no `Link`. */
  async count<Item extends { id: number | string }>(url: string, item: z.ZodType<Item>): Promise<Item[]> {
    const all = new Map<Item['id'], Item>()
    for (let page = 1, before = -1; all.size > before; page++) {
      before = all.size
      const items = (await this.get(withQuery(url, { ...PAGE, page }), z.array(item).nullable())) ?? []
      for (const found of items) all.set(found.id, found)
      // A server may cap pages below what was asked for, but not so far below.
      if (items.length < 10) break
    }
    return [...all.values()]
  }

  /**
   * Only administrators may ask for another account's permission, and nobody else counts where that is needed. It is not
   * while those who can be assigned are those who can write.
   */
  async canWrite(login: string): Promise<boolean> {
    this.#assignees ??= this.get(`${this.root}/assignees`, z.array(account.transform((user) => user?.login)))
    if (!(await this.#assignees).includes(login)) return false
    if (!(await this.#findReadingTeam())) return true
    const url = `${this.root}/collaborators/${encodeURIComponent(login)}/permission`
    const answer = await this.get(url, z.object({ permission: z.string() })).catch(unlessForbidden)
    return WRITING.test(answer?.permission ?? '')
  }

  async canTellWriters(): Promise<boolean> {
    if (!(await this.#findReadingTeam())) return true
    return (await this.get(this.root, z.object({ permissions: z.object({ admin: z.boolean() }) })))
      .permissions.admin
  }

  /** The members of such a team can be assigned too. A person's repository has no teams, and answers 405. */
  #findReadingTeam(): Promise<boolean> {
    this.#hasReadingTeam ??= this.get(`${this.root}/teams`, z.array(team)).then(
      (teams) =>
        teams.some(({ permission, units_map: units }) => !WRITING.test(units?.['repo.code'] ?? permission)),
      (error) => (/gave 405/.test(messageOf(error)) ? false : Promise.reject(error)),
    )
    return this.#hasReadingTeam
  }
}

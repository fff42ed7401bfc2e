import { z } from 'zod'
import { account, RestApi, withQuery } from '../rest/api.ts'

export const PAGE = { limit: 50 }

export class GiteaApi extends RestApi {
  #writers: Promise<(string | undefined)[]> | undefined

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

  /** Only administrators may ask for another account's permission. Those who can be assigned are those who can write. */
  async canWrite(login: string): Promise<boolean> {
    this.#writers ??= this.get(`${this.root}/assignees`, z.array(account.transform((user) => user?.login)))
    return (await this.#writers).includes(login)
  }
}

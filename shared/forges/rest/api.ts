import { z } from 'zod'
import type { Location } from '../../config/repositories.ts'
import { OxfleetError } from '../../errors/errors.ts'
import { withoutNul } from '../../text/text.ts'
import type { Description } from '../contract/forge.ts'
import type { Call, Guard, Transport } from '../transport/transport.ts'

/** Anybody may have written it, and Postgres's `text` has no room for NUL. */
export const words = z
  .string()
  .nullish()
  .transform((text) => withoutNul(text ?? ''))

export const account = z.object({ login: z.string().optional() }).nullish()
export const moment = z.coerce.date()

/** What a forge's client is opened with. */
export interface Opening {
  location: Location
  transport: Transport
  guard?: Guard | undefined
  /** Its reads give way to others when the rate limit is nearly spent. */
  isRoutine?: boolean | undefined
  isIgnoredCheck(name: string): boolean
  /** The commits of its branches as git has them, by ref. */
  listBranches(): Promise<Map<string, string>>
}

const repository = z.object({
  default_branch: z.string(),
  permissions: z.object({ pull: z.boolean().optional(), push: z.boolean().optional() }).nullish(),
  archived: z.boolean().default(false),
  has_issues: z.boolean().default(true),
  has_pull_requests: z.boolean().default(true),
})

/** One repository's part of a forge's API. The three have most of GitHub's shape in common. */
export abstract class RestApi {
  readonly opening: Opening
  readonly root: string

  constructor(opening: Opening) {
    const { forge, owner, name } = opening.location
    this.opening = opening
    this.root = `${forge.apiUrl}/repos/${owner}/${name}`
  }

  abstract canWrite(login: string): Promise<boolean>
  /** Every item of the list at `url`, which may have a query already. */
  abstract list<Item>(url: string, item: z.ZodType<Item>): AsyncIterable<Item>

  async describe(): Promise<Description> {
    const { permissions, ...found } = await this.get(this.root, repository)
    return {
      defaultBranch: found.default_branch,
      // For an app's token GitHub says that nothing at all is allowed, which cannot be so.
      isReadOnly: permissions?.pull === true && permissions.push === false,
      isArchived: found.archived,
      hasIssues: found.has_issues,
      hasPullRequests: found.has_pull_requests,
    }
  }

  async get<Shape>(url: string, shape: z.ZodType<Shape>): Promise<Shape> {
    return (await this.read({ method: 'GET', url }, shape)).data
  }

  /** Follows `Link` headers. `page` finds the items in each reply. */
  async *follow<Item>(first: string, page: z.ZodType<Item[]>): AsyncIterable<Item> {
    for (let url: string | undefined = first; url; ) {
      const reply: { data: Item[]; next: string | undefined } = await this.read({ method: 'GET', url }, page)
      yield* reply.data
      url = reply.next
    }
  }

  async read<Shape>(call: Call, shape: z.ZodType<Shape>) {
    const { transport, isRoutine } = this.opening
    const { data, next } = await transport.read(call, isRoutine ? 'routine' : 'read')
    return { data: this.#parse(shape, data, call.url), next }
  }

  async write(method: Call['method'], url: string, body?: object): Promise<void> {
    await this.send({ method, url, body }, z.unknown())
  }

  async send<Shape>(call: Call, shape: z.ZodType<Shape>): Promise<Shape> {
    const { transport, guard } = this.opening
    return this.#parse(shape, (await transport.write(call, guard)).data, call.url)
  }

  #parse<Shape>(shape: z.ZodType<Shape>, data: unknown, url: string): Shape {
    const { transport, location } = this.opening
    const parsed = shape.safeParse(data)
    if (parsed.success) return parsed.data
    transport.forget(url)
    const [{ path = [] } = {}] = parsed.error.issues
    const what = path.length > 0 ? ` (at ${z.core.toDotPath(path)})` : ''
    const message = `The answer from ${url} was cut off, or is not what a forge of the kind "${location.forge.kind}" gives${what}.`
    throw new OxfleetError('forge_unavailable', message)
  }
}

export function withQuery(url: string, query: Record<string, string | number>): string {
  const pairs = Object.entries(query).map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
  return `${url}${url.includes('?') ? '&' : '?'}${pairs.join('&')}`
}

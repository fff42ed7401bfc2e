import { request } from '@octokit/request'
import { RequestError } from '@octokit/request-error'
import Bottleneck from 'bottleneck'
import { LRUCache } from 'lru-cache'
import { fetch } from 'undici'
import type { ForgeSettings } from '../../config/repositories.ts'
import { messageOf, OxfleetError } from '../../errors/errors.ts'
import { openProxyAgent } from '../../http/proxy-agent.ts'
import { inTurn } from '../../runtime/turns.ts'
import { clip, oneLine } from '../../text/text.ts'
import type { Allowance, Answer } from './allowance.ts'
import { type Credentials, type Fetch, openCredentials } from './credentials.ts'
import { type CallKind, Pacing, READERS } from './pacing.ts'

export interface Reply {
  data: unknown
  /** The next page. */
  next: string | undefined
}

export interface Call {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'
  url: string
  body?: object | undefined
  headers?: Record<string, string> | undefined
}

/** Runs just before a write leaves, after any wait, and may stop it by throwing. */
export type Guard = (timeoutMs: number) => Promise<void>

const CACHE_BYTES = 32 * 2 ** 20
/** GitHub now and then refuses a good token. One that has worked is believed for this many polls. */
const DOUBTING_POLLS = 10

/** All of one process's requests to one forge: paced, conditional where the forge allows, and with named errors. */
export class Transport {
  /** For several requests that must not overlap with others of their kind. */
  readonly inTurn = inTurn()
  /** What was lately found out about the token or a repository, and would cost a request each time. */
  readonly findings = new LRUCache<string, true>({ max: 1000, ttl: 3_600_000 })
  readonly pacing: Pacing
  readonly credentials: Credentials
  /** Those of a classic token, once GitHub has named them. */
  scopes: string[] | undefined
  readonly #forge: ForgeSettings
  readonly #fetch: Fetch
  readonly #reads: Bottleneck
  readonly #writes: Bottleneck
  readonly #cache = new LRUCache<string, Reply & { etag: string }>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ data }, url) => url.length + JSON.stringify(data ?? '').length,
  })
  #hasWorked = false
  #refusedSince: number | undefined

  constructor(forge: ForgeSettings, env: NodeJS.ProcessEnv, allowance: Allowance) {
    const dispatcher = openProxyAgent()
    this.#fetch = (url, init) =>
      fetch(url, { ...init, dispatcher, signal: AbortSignal.timeout(forge.timeoutSeconds * 1000) })
    this.#forge = forge
    this.pacing = new Pacing(forge, allowance)
    this.credentials = openCredentials(forge, env, this.#fetch)
    const minTime = forge.readsPerMinute === null ? 0 : 60_000 / forge.readsPerMinute
    this.#reads = new Bottleneck({ maxConcurrent: READERS, minTime })
    this.#writes = new Bottleneck({ maxConcurrent: forge.writeLimits.length > 0 ? 1 : READERS })
  }

  /** A GraphQL query is a read too. */
  read(call: Call, kind: Exclude<CallKind, 'write'>): Promise<Reply> {
    return this.#reads.schedule({ priority: kind === 'routine' ? 6 : 5 }, async () => {
      await this.pacing.awaitPauses(kind)
      return this.#send(call, kind)
    })
  }

  write(call: Call, guard: Guard | undefined): Promise<Reply> {
    return this.#writes.schedule(async () => {
      const turn = await this.pacing.takeWrite()
      await guard?.(this.#forge.timeoutSeconds * 1000)
      return this.#send(call, 'write').finally(turn.done)
    })
  }

  /** For an answer that made no sense, which each 304 would otherwise bring back. */
  forget(url: string): void {
    this.#cache.delete(url)
  }

  async #send({ method, url, body, headers: more }: Call, kind: CallKind): Promise<Reply> {
    const known = method === 'GET' ? this.#cache.get(url) : undefined
    const token = await this.credentials.token()
    const { headers, status, data } = await request({
      method,
      url,
      data: body,
      headers: {
        accept: this.#forge.kind === 'github' ? 'application/vnd.github+json' : 'application/json',
        authorization: `Bearer ${token}`,
        'user-agent': 'oxfleet',
        ...(this.#forge.kind === 'github' && { 'x-github-api-version': '2022-11-28' }),
        ...(known && { 'if-none-match': known.etag }),
        ...more,
      },
      request: { fetch: this.#fetch },
    }).catch(async (error) => {
      const response = error instanceof RequestError ? error.response : undefined
      if (response?.status === 304) return response
      const said = error instanceof RequestError ? error.message : messageOf(error)
      const message = clip(oneLine(said.replaceAll(token, '[token]')), 300)
      const call = `${method} ${new URL(url).pathname}`
      if (!response)
        throw new OxfleetError('forge_unavailable', `${this.#forge.url} did not answer ${call}: ${message}`)
      await this.pacing.noteRefusal(kind, { ...response, message })
      throw this.#explain({ ...response, message }, call, token)
    })
    this.#hasWorked = true
    this.#refusedSince = undefined
    this.scopes = headers['x-oauth-scopes']?.split(/, */) ?? this.scopes
    await this.pacing.noteSuccess(kind, headers)
    // An ETag covers the body alone, so a full page that has not changed may have gained a successor.
    const next = nextPage(url, headers.link)
    if (known && status === 304) return { data: known.data, next: next ?? known.next }
    // A body that was cut off comes as text, with its ETag.
    const isWhole = typeof data === 'object'
    if (method === 'GET' && headers.etag && isWhole && (next || !isFull(url, data))) {
      this.#cache.set(url, { data, next, etag: headers.etag })
    } else this.forget(url)
    return { data, next }
  }

  #explain({ status, headers, message }: Answer, call: string, token: string): OxfleetError {
    const [{ url, pollSeconds, app }, { name }] = [this.#forge, this.credentials]
    const answer = `${call} gave ${status}: ${message}`
    if (status === 401) {
      this.#refusedSince ??= Date.now()
      const mayPass = this.#hasWorked && Date.now() - this.#refusedSince < DOUBTING_POLLS * pollSeconds * 1000
      const hint = !app && token.startsWith('ghs_') ? ` ${EXPIRING}` : ''
      return new OxfleetError(
        mayPass ? 'forge_token_doubted' : 'forge_token_refused',
        `${url} refused ${name}. ${answer}${hint}`,
      )
    }
    if (status === 403) {
      const needed = headers['x-accepted-github-permissions']
      const lack = `On ${url}, ${name} lacks a permission${needed ? ` (${needed})` : ''}.`
      return new OxfleetError('forge_token_refused', `${lack} ${answer}`)
    }
    if (status === 404 || status === 410) return new OxfleetError('forge_not_found', `On ${url}, ${answer}`)
    const isPassing = status >= 500 || status === 408
    return new OxfleetError(isPassing ? 'forge_unavailable' : 'forge_refused', `On ${url}, ${answer}`)
  }
}

export const EXPIRING =
  'A token that begins with ghs_ ends after an hour, or with its Actions job. For longer, give the forge an "app".'

const isFull = (url: string, data: unknown): boolean =>
  Array.isArray(data) && data.length >= Number(new URL(url).searchParams.get('per_page') ?? Number.NaN)

/** A forge behind a proxy may name itself by another address, to which the token must not go. */
function nextPage(url: string, link: string | undefined): string | undefined {
  const [, target] = /<([^>]+)>;\s*rel="next"/.exec(link ?? '') ?? []
  if (!target) return undefined
  const [here, there] = [new URL(url), new URL(target, url)]
  return there.origin === here.origin ? there.href : here.origin + here.pathname + there.search
}

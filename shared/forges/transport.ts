import { request } from '@octokit/request'
import { RequestError } from '@octokit/request-error'
import Bottleneck from 'bottleneck'
import { LRUCache } from 'lru-cache'
import type { ForgeSettings } from '../config/repositories.ts'
import { messageOf, OxfleetError } from '../errors/errors.ts'
import { pause } from '../runtime/timing.ts'
import { inTurn } from '../runtime/turns.ts'
import { clip, oneLine } from '../text/text.ts'
import { type Allowance, pauseAskedBy, untilReset } from './allowance.ts'
import { Throttled } from './forge-error.ts'

export interface Reply {
  data: unknown
  /** The next page. */
  next: string | undefined
}

export interface Write {
  method: 'POST' | 'PUT' | 'PATCH' | 'DELETE'
  url: string
  body?: object
  /** Runs just before the request leaves, after any wait, and may stop it by throwing. */
  guard: ((timeoutMs: number) => Promise<void>) | undefined
}

const READERS = 4
/** A longer wait is handed back to the caller, so that it holds no worker's slot. */
const LONGEST_WAIT_MS = 3000
const CACHE_BYTES = 32 * 2 ** 20

/** All of one process's requests to one forge: paced, conditional where the forge allows, and with named errors. */
export class Transport {
  /** For several requests that must not overlap with others of their kind. */
  readonly inTurn = inTurn()
  readonly #forge: ForgeSettings
  readonly #token: string
  readonly #allowance: Allowance
  readonly #reads: Bottleneck
  readonly #writes: Bottleneck
  readonly #cache = new LRUCache<string, Reply & { etag: string }>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ data }, url) => url.length + JSON.stringify(data ?? '').length,
  })
  /** Refusals in a row that named no wait. */
  #strikes = 0

  constructor(forge: ForgeSettings, token: string, allowance: Allowance) {
    this.#forge = forge
    this.#token = token
    this.#allowance = allowance
    const minTime = forge.readsPerMinute === null ? 0 : 60_000 / forge.readsPerMinute
    this.#reads = new Bottleneck({ maxConcurrent: READERS, minTime })
    this.#writes = new Bottleneck({ maxConcurrent: forge.writeLimits.length > 0 ? 1 : READERS })
  }

  read(url: string): Promise<Reply> {
    return this.#reads.schedule(async () => {
      await this.#waitOut(await this.#allowance.findPause(this.#forge.url))
      return this.#send('GET', url)
    })
  }

  write({ method, url, body, guard }: Write): Promise<Reply> {
    const { url: name, writeLimits, timeoutSeconds } = this.#forge
    return this.#writes.schedule(async () => {
      for (;;) {
        await this.#waitOut(await this.#allowance.findPause(name))
        const turn = await this.#allowance.takeWrite(name, writeLimits)
        if (typeof turn === 'number') {
          await this.#waitOut(turn)
          continue
        }
        await guard?.(timeoutSeconds * 1000)
        return this.#send(method, url, body).finally(turn.done)
      }
    })
  }

  async #waitOut(ms: number): Promise<void> {
    if (ms > LONGEST_WAIT_MS) throw new Throttled(this.#forge.url, new Date(Date.now() + ms))
    if (ms > 0) await pause(ms)
  }

  async #send(method: Write['method'] | 'GET', url: string, data?: object): Promise<Reply> {
    const known = method === 'GET' ? this.#cache.get(url) : undefined
    const response = await request({
      method,
      url,
      data,
      headers: {
        accept: this.#forge.kind === 'github' ? 'application/vnd.github+json' : 'application/json',
        authorization: `Bearer ${this.#token}`,
        'user-agent': 'oxfleet',
        ...(this.#forge.kind === 'github' && { 'x-github-api-version': '2022-11-28' }),
        ...(known && { 'if-none-match': known.etag }),
      },
      request: { signal: AbortSignal.timeout(this.#forge.timeoutSeconds * 1000) },
    }).catch(async (error) => {
      if (error instanceof RequestError && error.response?.status === 304) return error.response
      throw await this.#explain(error, `${method} ${new URL(url).pathname}`)
    })
    const { headers, status } = response
    this.#strikes = 0
    // The requests that are already under way need what is left.
    if (Number(headers['x-ratelimit-remaining']) <= READERS + 1) {
      await this.#allowance.pause(this.#forge.url, untilReset(headers, Date.now()))
    }
    // An ETag covers the body alone, so a full page that has not changed may have gained a successor.
    const next = nextPage(url, headers.link)
    if (known && status === 304) return { data: known.data, next: next ?? known.next }
    const reply = { data: response.data, next }
    if (method === 'GET' && headers.etag && (next || !isFull(url, reply.data))) {
      this.#cache.set(url, { ...reply, etag: headers.etag })
    } else this.#cache.delete(url)
    return reply
  }

  async #explain(error: unknown, call: string): Promise<OxfleetError> {
    const { url, tokenEnv } = this.#forge
    const response = error instanceof RequestError ? error.response : undefined
    const said = error instanceof RequestError ? error.message : messageOf(error)
    const message = clip(oneLine(said.replaceAll(this.#token, '[token]')), 300)
    if (!response) return new OxfleetError('forge_unavailable', `${url} did not answer ${call}: ${message}`)

    const { status, headers } = response
    const pauseMs = pauseAskedBy({ status, headers, message }, this.#strikes, Date.now())
    if (pauseMs !== undefined) {
      this.#strikes += 1
      await this.#allowance.pause(url, pauseMs)
      return new Throttled(url, new Date(Date.now() + pauseMs))
    }
    const answer = `${call} gave ${status}: ${message}`
    if (status === 401) {
      return new OxfleetError('forge_token_refused', `${url} refused the token in ${tokenEnv}. ${answer}`)
    }
    if (status === 403) {
      const lack = `The token in ${tokenEnv} lacks a permission on ${url}.`
      return new OxfleetError('forge_token_refused', `${lack} ${answer}`)
    }
    if (status === 404 || status === 410) return new OxfleetError('forge_not_found', `On ${url}, ${answer}`)
    const isPassing = status >= 500 || status === 408
    return new OxfleetError(isPassing ? 'forge_unavailable' : 'forge_refused', `On ${url}, ${answer}`)
  }
}

const isFull = (url: string, data: unknown): boolean =>
  Array.isArray(data) && data.length >= Number(new URL(url).searchParams.get('per_page') ?? Number.NaN)

/** A forge behind a proxy may name itself by another address, to which the token must not go. */
function nextPage(url: string, link: string | undefined): string | undefined {
  const [, target] = /<([^>]+)>;\s*rel="next"/.exec(link ?? '') ?? []
  if (!target) return undefined
  const [here, there] = [new URL(url), new URL(target, url)]
  return there.origin === here.origin ? there.href : here.origin + here.pathname + there.search
}

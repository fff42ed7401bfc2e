import { Agent, type Dispatcher, request } from 'undici'
import type { z } from 'zod'
import { problem } from '../../shared/contracts/http.ts'
import { messageOf, OxfleetError, succeeds } from '../../shared/errors/errors.ts'
import type { Log } from '../../shared/runtime/log.ts'
import { backoffMs, pause } from '../../shared/runtime/timing.ts'

/** An internal error may be a passing one, but a call that always causes it must not hang its lease for ever. */
const INTERNAL_ERROR_TRIES = 8

const PROBE_EVERY_MS = 5000
const PROBE_TIMEOUT_MS = 10_000

interface Call {
  method?: 'GET' | 'POST' | 'PUT'
  body?: string | Buffer
  timeoutMs?: number
  signal: AbortSignal
}

/** The host's line to the API. Every call is safe to repeat, so each waits out an outage of any length. */
export class ControlPlane {
  readonly agent = new Agent({ connectTimeout: 5000, headersTimeout: 0, bodyTimeout: 0 })
  token: string
  readonly #urls: readonly string[]
  readonly #log: Log
  #current = 0

  /** With several `urls` of one installation, a call that fails moves on to the next. */
  constructor(urls: readonly string[], token: string, log: Log) {
    this.#urls = urls.map((url) => url.replace(/\/+$/, ''))
    this.token = token
    this.#log = log
  }

  get url(): string {
    return this.#urls[this.#current] ?? ''
  }

  /** Waits before the next try, having failed to reach the API at `url`. */
  async backOff(url: string, tries: number, signal: AbortSignal): Promise<void> {
    if (url === this.url) this.#current = (this.#current + 1) % this.#urls.length
    await pause(backoffMs(tries, 50, 1500), signal)
    signal.throwIfAborted()
  }

  /** For a request that may rightly take hours: its signal aborts when the instance at `url` stops answering at all. */
  async whileAlive(
    url: string,
    signal: AbortSignal,
    work: (signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    const over = new AbortController()
    const end = () => over.abort()
    const probe = () =>
      succeeds(
        request(`${url}/healthz`, {
          headersTimeout: PROBE_TIMEOUT_MS,
          dispatcher: this.agent,
          signal: over.signal,
        }).then(({ body }) => body.dump()),
      )
    const watch = async () => {
      for (let misses = 0; misses < 2; misses = (await probe()) ? 0 : misses + 1) {
        await pause(PROBE_EVERY_MS, over.signal)
        if (over.signal.aborted) return
      }
    }
    signal.throwIfAborted()
    signal.addEventListener('abort', end)
    void watch().then(end)
    await work(over.signal).finally(() => {
      signal.removeEventListener('abort', end)
      end()
    })
  }

  async post<Reply>(path: string, body: string, reply: z.ZodType<Reply>, call: Call): Promise<Reply> {
    const bytes = await this.call(path, { method: 'POST', body, ...call })
    return reply.parse(JSON.parse(bytes.toString()))
  }

  /** Throws the API's own refusal, or the reason of `signal`. */
  async call(path: string, { method = 'GET', body, timeoutMs = 60_000, signal }: Call): Promise<Buffer> {
    let internalErrors = 0
    for (let tries = 0; ; tries++) {
      const { url } = this
      try {
        const response = await request(url + path, {
          method,
          body,
          signal,
          headers: { authorization: `Bearer ${this.token}` },
          headersTimeout: timeoutMs,
          bodyTimeout: timeoutMs,
          dispatcher: this.agent,
        })
        return await readBody(response)
      } catch (error) {
        signal.throwIfAborted()
        const isInternal = error instanceof OxfleetError && error.code === 'internal_error'
        const isRefusal = error instanceof OxfleetError && error.code !== 'unavailable'
        if (isInternal ? ++internalErrors >= INTERNAL_ERROR_TRIES : isRefusal) throw error
        if (tries === this.#urls.length) {
          this.#log.warn({ cause: messageOf(error) }, 'the API is away; waiting for it')
        }
        await this.backOff(url, tries, signal)
      }
    }
  }
}

async function readBody({ statusCode: status, headers, body }: Dispatcher.ResponseData): Promise<Buffer> {
  const bytes = Buffer.from(await body.arrayBuffer())
  if (status < 300) return bytes
  if (headers['content-type'] !== 'application/problem+json') {
    // Whatever stands in front of the API has answered in its place.
    throw new OxfleetError(status >= 500 ? 'unavailable' : 'not_oxfleet', `The server answered ${status}.`, {
      status,
    })
  }
  const { code, detail } = problem.parse(JSON.parse(bytes.toString()))
  throw new OxfleetError(code, detail, { status })
}

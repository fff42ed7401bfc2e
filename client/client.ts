import { randomUUID } from 'node:crypto'
import { EventSourceParserStream } from 'eventsource-parser/stream'
import type { z } from 'zod'
import { STREAM_SILENCE_MS, type StreamEvent, streamEvent } from '../shared/contracts/events.ts'
import { type Page, pageOf, problem } from '../shared/contracts/http.ts'
import { type ChildReceipt, childReceipt, dispatchReceipt } from '../shared/contracts/receipts.ts'
import { isAway, messageOf, OxfleetError } from '../shared/errors.ts'
import { parseJson } from '../shared/parse.ts'
import { backoffMs, pause } from '../shared/timing.ts'

/** How long a server may be away before a call gives up. */
const PATIENCE_MS = 60_000

/** The HTTP API, by path and schema. It waits out a server's restart. */
export class Client {
  readonly url: string
  readonly #token: string
  /** A server that has never answered is not waited for. */
  #hasAnswered = false

  constructor(url: string, token: string) {
    this.url = url.replace(/\/+$/, '')
    this.#token = token
  }

  get<Reply>(path: string, reply: z.ZodType<Reply>): Promise<Reply> {
    return this.send('GET', path, undefined, reply)
  }

  /** Every try carries the same idempotency key, so a lost answer makes no second dispatch. */
  async send<Reply>(
    method: string,
    path: string,
    body: object | undefined,
    reply: z.ZodType<Reply>,
    key: string = randomUUID(),
  ) {
    const init = {
      method,
      body: JSON.stringify(body),
      headers: { 'content-type': 'application/json', 'idempotency-key': key },
    }
    const text = await (await this.#fetchPatiently(path, init)).text()
    return reply.parse(parseJson(text) ?? this.#refuseStranger())
  }

  dispatch(id: string) {
    return this.get(`/chat/dispatches/${id}`, dispatchReceipt)
  }

  children(dispatchId: string): Promise<ChildReceipt[]> {
    return this.list(`/chat/dispatches/${dispatchId}/children`, childReceipt)
  }

  /** Every page of a list. */
  async list<Item>(path: string, item: z.ZodType<Item>): Promise<Item[]> {
    const all: Item[] = []
    for (let query: string | null = ''; query !== null; ) {
      const page: Page<Item> = await this.get(
        `${path}${path.includes('?') ? '&' : '?'}limit=1000${query}`,
        pageOf(item),
      )
      all.push(...page.items)
      query = page.next && `&cursor=${page.next}`
    }
    return all
  }

  /** Reads a stream to its end, or until `signal` aborts, going on from the last event whenever it is cut. */
  async events(path: string, onEvent: (event: StreamEvent) => void, signal: AbortSignal): Promise<void> {
    for await (const event of this.#stream(path, signal)) onEvent(event)
  }

  /** A generator, so that what its reader throws is not taken for a broken connection. */
  async *#stream(path: string, signal: AbortSignal): AsyncIterable<StreamEvent> {
    let lastId = '0'
    while (!signal.aborted) {
      const silent = new AbortController()
      let timer: NodeJS.Timeout | undefined
      try {
        const { body, status } = await this.#fetchPatiently(path, {
          headers: { 'last-event-id': lastId },
          signal,
        })
        if (status === 204 || !body) return
        timer = setTimeout(() => silent.abort(), STREAM_SILENCE_MS)
        for await (const { id = lastId, data } of body
          .pipeThrough(new TextDecoderStream(), { signal: silent.signal })
          .pipeThrough(new EventSourceParserStream({ onComment: () => timer?.refresh() }))) {
          timer.refresh()
          lastId = id
          // A newer server may send kinds of event that this client does not know.
          const event = streamEvent.safeParse(JSON.parse(data)).data
          if (event) yield event
        }
      } catch (error) {
        if (error instanceof OxfleetError && !signal.aborted) throw error
        await pause(250, signal)
      } finally {
        clearTimeout(timer)
      }
    }
  }

  async #fetchPatiently(path: string, init: RequestInit): Promise<Response> {
    const until = Date.now() + PATIENCE_MS
    for (let tries = 0; ; tries++) {
      try {
        return await this.fetch(path, init)
      } catch (error) {
        if (!isAway(error) || !this.#hasAnswered || Date.now() > until || init.signal?.aborted) throw error
        await pause(backoffMs(tries, 100, 2000), init.signal ?? undefined)
      }
    }
  }

  /** One try. An answer that is an error is thrown. */
  async fetch(path: string, init: RequestInit): Promise<Response> {
    const away = (cause: string) =>
      new OxfleetError('unavailable', `The server at ${this.url} cannot be reached: ${cause}`)
    const headers = { ...init.headers, authorization: `Bearer ${this.#token}` }
    if (/[^ -~\xa0-\xff]/.test(Object.values(headers).join('')))
      throw new OxfleetError(
        'invalid_request',
        'A token or an idempotency key has a character that no header can carry.',
      )
    const response = await fetch(this.url + path, { ...init, headers }).catch((error) => {
      throw away(messageOf(error))
    })
    this.#hasAnswered = true
    if (response.ok) return response
    const { data } = problem.safeParse(await response.json().catch(() => undefined))
    if (data?.code === 'unauthorized') {
      throw new OxfleetError(data.code, `The server at ${this.url} refused the token; check OXFLEET_TOKEN.`, {
        status: 401,
      })
    }
    if (data) throw new OxfleetError(data.code, data.detail, { status: response.status, fields: data.errors })
    if (response.status >= 500) throw away(`it answered ${response.status}`)
    return this.#refuseStranger()
  }

  #refuseStranger(): never {
    throw new OxfleetError('not_oxfleet', `${this.url} is not an Oxfleet server.`)
  }
}

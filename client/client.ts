import { randomUUID } from 'node:crypto'
import type { z } from 'zod'
import { type StreamEvent, streamEvent } from '../shared/contracts/events.ts'
import { type Page, pageOf, problem } from '../shared/contracts/http.ts'
import { parseJson } from '../shared/contracts/parse.ts'
import { type ChildReceipt, childReceipt, dispatchReceipt } from '../shared/contracts/receipts.ts'
import { isAway, messageOf, OxfleetError } from '../shared/errors/errors.ts'
import { readEventStream } from '../shared/http/read-event-stream.ts'
import { backoffMs, pause } from '../shared/runtime/timing.ts'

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
    const text = await this.#patiently(async () => {
      const response = await this.fetch(path, init)
      return response.text().catch((error) => Promise.reject(this.#away(messageOf(error))))
    })
    const parsed = reply.safeParse(parseJson(text) ?? this.#refuseStranger())
    if (parsed.success) return parsed.data
    const message = `The answer of ${this.url} to ${method} ${path} is not as this version of Oxfleet expects.`
    throw new OxfleetError('bad_reply', message, { cause: parsed.error })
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
      try {
        const headers = { 'last-event-id': lastId }
        const response = await this.#patiently(() => this.fetch(path, { headers, signal }), signal)
        if (response.status === 204) return
        for await (const batch of readEventStream(response)) {
          for (const { id = lastId, data } of batch) {
            lastId = id
            // A newer server may send kinds of event that this client does not know.
            const event = streamEvent.safeParse(JSON.parse(data)).data
            if (event) yield event
          }
        }
      } catch (error) {
        if (error instanceof OxfleetError && !signal.aborted) throw error
        await pause(250, signal)
      }
    }
  }

  async #patiently<T>(ask: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const until = Date.now() + PATIENCE_MS
    for (let tries = 0; ; tries++) {
      try {
        return await ask()
      } catch (error) {
        if (!isAway(error) || !this.#hasAnswered || Date.now() > until || signal?.aborted) throw error
        await pause(backoffMs(tries, 100, 2000), signal)
      }
    }
  }

  /** One try. An answer that is an error is thrown. */
  async fetch(path: string, init: RequestInit): Promise<Response> {
    const headers = { ...init.headers, authorization: `Bearer ${this.#token}` }
    if (/[^ -~\xa0-\xff]/.test(Object.values(headers).join('')))
      throw new OxfleetError(
        'invalid_request',
        'A token or an idempotency key has a character that no header can carry.',
      )
    const response = await fetch(this.url + path, { ...init, headers }).catch((error) => {
      throw this.#away(messageOf(error))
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
    if (response.status >= 500) throw this.#away(`it answered ${response.status}`)
    return this.#refuseStranger()
  }

  #away(cause: string): OxfleetError {
    return new OxfleetError('unavailable', `The server at ${this.url} cannot be reached: ${cause}`)
  }

  #refuseStranger(): never {
    throw new OxfleetError('not_oxfleet', `${this.url} is not an Oxfleet server.`)
  }
}

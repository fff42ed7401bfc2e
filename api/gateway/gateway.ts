import { randomUUID } from 'node:crypto'
import { EnvHttpProxyAgent, request as send } from 'undici'
import { explainNoLane, lanesServing } from '../../shared/config/resolve.ts'
import type { Lane } from '../../shared/config/schema.ts'
import type { RequestOutcome } from '../../shared/contracts/fleet.ts'
import { codeOf, messageOf, OxfleetError } from '../../shared/errors.ts'
import { clip } from '../../shared/text.ts'
import type { ApiContext } from '../api-context.ts'
import type { Caller } from './caller.ts'
import { Holds } from './holds.ts'
import { Meter } from './meter.ts'
import { prepare } from './pricing.ts'
import { type OnChunk, readStream } from './read-stream.ts'
import { type CompletionRequest, errorMessageOf, parseJson, replyPart } from './wire.ts'

const PROVIDER_SILENCE_MS = 10 * 60_000
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E\w+UNREACH|UND_ERR_CONNECT_TIMEOUT)$/

/** Fields that choose another model or a dearer service, for which the hold would be too small. */
const BILLED_APART =
  'models route provider preset plugins web_search_options service_tier audio prediction best_of'.split(' ')

/** A provider's refusal or failure, as opposed to one of ours. */
export class LaneError extends OxfleetError {
  readonly lane: string
  readonly retryAfter: string | undefined

  constructor(lane: string, status: number, message: string, retryAfter?: string) {
    super('lane_failed', `The lane "${lane}" ${message}`, { status })
    this.lane = lane
    this.retryAfter = retryAfter
  }
}

export interface Listener {
  /** The provider has accepted the request. */
  onStart?(lane: string): void
  onChunk: OnChunk
}

/** Carries every model request: picks its lane, holds its worst case, and records what it used. */
export class Gateway {
  readonly #api: ApiContext
  readonly #keys: ReadonlyMap<string, string>
  readonly #holds: Holds
  readonly #agent = new EnvHttpProxyAgent({
    noProxy: `localhost,127.0.0.1,[::1],${process.env.no_proxy ?? process.env.NO_PROXY ?? ''}`,
    headersTimeout: PROVIDER_SILENCE_MS,
    bodyTimeout: PROVIDER_SILENCE_MS,
  })

  /** `keys` has each lane's provider key by the lane's name. */
  constructor(api: ApiContext, keys: ReadonlyMap<string, string>) {
    this.#api = api
    this.#keys = keys
    this.#holds = new Holds(api)
  }

  /**
   * Gives the provider's reply, or nothing when it was streamed to `listener`. The ledger row is settled before the
   * last chunk is passed on or anything is thrown. Aborting `signal` hangs up on the provider.
   */
  async complete(caller: Caller, request: CompletionRequest, listener: Listener, signal: AbortSignal) {
    const { lane, model } = this.#route(caller, request)
    const prepared = prepare(request, model)
    const { lease, reply } = caller
    const row = {
      id: randomUUID(),
      conversationId: (lease ?? reply)?.conversationId,
      messageId: reply?.id,
      dispatchId: lease?.dispatchId,
      childId: lease?.childId,
      attemptId: lease?.attemptId,
      lane: lane.name,
      requestedModel: request.model,
      held: prepared.worstCase,
    }
    await this.#holds.take(caller, row, signal)

    const meter = new Meter()
    const settle = (outcome: RequestOutcome) =>
      this.#holds.settle(row.id, meter.settlement(outcome, model, prepared))
    try {
      const { body, headers } = await this.#send(lane, prepared.body, signal)
      const isWhole = !request.stream || String(headers['content-type']).includes('json')
      const whole = isWhole ? this.#readWhole(lane, await body.text(), meter) : undefined
      if (whole && request.stream) throw new Error('it answered a streamed request without streaming')
      listener.onStart?.(lane.name)
      const withheld = isWhole ? [] : await readStream(body, (part) => meter.see(part), listener.onChunk)
      await settle('succeeded')
      for (const chunk of withheld) listener.onChunk(...chunk)
      return whole
    } catch (error) {
      const neverSent = NEVER_SENT.test(codeOf(error) ?? '')
      await settle(
        error instanceof LaneError || neverSent ? 'refused' : signal.aborted ? 'cancelled' : 'broken',
      )
      if (error instanceof LaneError || signal.aborted) throw error
      const what = neverSent ? 'cannot be reached' : 'broke off'
      throw new LaneError(lane.name, 502, `${what}: ${this.#quote(lane, messageOf(error))}`)
    }
  }

  async stop(): Promise<void> {
    await Promise.all([this.#holds.stop(), this.#agent.destroy()])
  }

  #route(caller: Caller, request: CompletionRequest) {
    const { model } = request
    const { config } = this.#api
    if (caller.model !== undefined && model !== caller.model) {
      throw new OxfleetError('model_not_allowed', `This key may use only the model "${caller.model}".`, {
        status: 403,
      })
    }
    const extra = caller.lease && BILLED_APART.find((field) => request[field] != null)
    if (extra) {
      throw new OxfleetError('field_not_allowed', `This key may not use "${extra}", which is billed apart.`, {
        status: 403,
      })
    }
    const [first] = lanesServing(config, model, caller.lanes)
    if (!first) throw new OxfleetError('no_lane', explainNoLane(config, model), { status: 404 })
    return first
  }

  async #send(lane: Lane, body: string, signal: AbortSignal) {
    const key = this.#keys.get(lane.name)
    const url = new URL(lane.baseUrl)
    url.pathname = url.pathname.replace(/\/*$/, '/chat/completions')
    const response = await send(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
      body,
      signal,
      dispatcher: this.#agent,
    })
    const { statusCode, headers } = response
    if (statusCode === 200) return response
    const said = this.#quote(lane, errorMessageOf(await response.body.text().catch(() => '')))
    const status = statusCode >= 400 && statusCode < 600 ? statusCode : 502
    throw new LaneError(
      lane.name,
      status,
      `answered ${statusCode}: ${said}`,
      headers['retry-after']?.toString(),
    )
  }

  /** Some providers refuse with 200 and an error. With no choices and no usage, nothing was generated. */
  #readWhole(lane: Lane, text: string, meter: Meter): string {
    const part = replyPart.safeParse(parseJson(text)).data
    if (part) meter.see(part)
    if (part?.choices?.length && !part.error) return text
    if (!part?.error || part.usage || part.choices?.length) throw new Error(errorMessageOf(text))
    throw new LaneError(lane.name, 502, `answered: ${this.#quote(lane, errorMessageOf(text))}`)
  }

  /** Providers like to repeat a key that they refuse, and this text goes to harnesses. */
  #quote(lane: Lane, said: string): string {
    const key = this.#keys.get(lane.name)
    return clip(key ? said.replaceAll(key, '[key]') : said, 2000)
  }
}

import { randomUUID } from 'node:crypto'
import type { Route } from '../../shared/config/routes.ts'
import type { Lane } from '../../shared/config/schema.ts'
import { parseJson } from '../../shared/contracts/parse.ts'
import { ANTHROPIC_VERSION, WIRE_PATHS } from '../../shared/contracts/wires.ts'
import { codeOf, messageOf } from '../../shared/errors/errors.ts'
import { openProxyAgent } from '../../shared/http/proxy-agent.ts'
import type { Reading } from '../../shared/lanes/gauge.ts'
import type { LaneFailure } from '../../shared/lanes/trouble.ts'
import { packageVersion } from '../../shared/runtime/package-root.ts'
import { clip, oneLine, withoutNul } from '../../shared/text/text.ts'
import { classify } from './classify.ts'
import type { Parcel } from './outbound.ts'
import { type Headers, readLimits, readWait } from './read-limits.ts'
import { EndedEarly, ErrorInReply, readStream } from './read-stream.ts'
import type { Chunk, Reading as Said, Usage } from './wires/wire.ts'

/** No server runs with a smaller window. A lower count leaves out what was cached. */
const SMALLEST_WINDOW = 1024

/** Ollama and LM Studio drop what does not fit their window, and answer as if they had read it all. */
export function findCutPrompt(
  { model }: Route,
  estimate: number,
  usage: Usage | undefined,
): Failed | undefined {
  const read = usage?.inputTokens ?? 0
  if (!model.dialect?.cutsPrompts || read < SMALLEST_WINDOW || read >= estimate / 2) return undefined
  const [some, all, window] = [read, estimate, model.contextTokens].map((tokens) =>
    tokens.toLocaleString('en-US'),
  )
  const message = `read only ${some} of the prompt's ${all} or so tokens. Give the model a window of ${window} on its server, as its contextTokens say.`
  const failure = { fault: 'unsupported', message, waitMs: undefined, isMidReply: true } as const
  return { outcome: 'broken', failure, status: 400, readings: [] }
}

const NEVER_SENT =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E\w+UNREACH|UND_ERR_CONNECT_TIMEOUT|ERR_SSL_WRONG_VERSION_NUMBER)$|CERT|^UNABLE_TO_/

export interface Watcher {
  meter: { see(said: Said): void; readonly hasOutput: boolean }
  onAccepted(readings: Reading[]): void
  /** Without it, the whole reply is withheld. */
  onText: ((chunks: Chunk[]) => void) | undefined
  onPreview: ((text: string) => void) | undefined
}

export interface Failed {
  /** `refused` costs nothing. `broken` may have been billed. */
  outcome: 'refused' | 'broken'
  /** Its message goes on from the lane's name. */
  failure: LaneFailure
  status: number
  readings: Reading[]
  /** It refused reasoning that another provider had signed. */
  refusesSeals?: boolean
  /** Who gave up on a reply that the model may not have finished: we or the network, or something in front of the model. */
  leftBy?: 'connection' | 'proxy'
}

/** `rest` is what has not been passed to `onText`. */
export type Result = { outcome: 'succeeded'; rest: Chunk[] } | { outcome: 'cancelled' } | Failed

/** Something in front of the model gave up waiting, and the model may have run all the same. */
const TIMED_OUT = [408, 504, 524]

const WEB_PAGE: Failed = {
  outcome: 'refused',
  failure: {
    fault: 'unreachable',
    message: 'answered with a web page. Check its baseUrl.',
    waitMs: undefined,
    isMidReply: false,
  },
  status: 502,
  readings: [],
}

/** Talks to providers. */
export class Upstream {
  readonly #keys: ReadonlyMap<string, string>
  readonly #agent = openProxyAgent()
  readonly #userAgent = `oxfleet/${packageVersion()}`

  /** `keys` has each lane's provider key by the lane's name. */
  constructor(keys: ReadonlyMap<string, string>) {
    this.#keys = keys
  }

  /** One try. It never rejects, and aborting `signal` hangs up on the provider. */
  async send(route: Route, parcel: Parcel, watcher: Watcher, signal: AbortSignal): Promise<Result> {
    const { lane } = route
    const { meter } = watcher
    let isMidReply = false
    let silence: NodeJS.Timeout | undefined
    try {
      const { statusCode, headers, body } = await this.#post(route, parcel, signal)
      // Keep-alive filler does not count as a sign of life.
      const hangUp = () => body.destroy(new Error(`it said nothing for ${lane.silenceSeconds} s`))
      silence = setTimeout(hangUp, lane.silenceSeconds * 1000)
      if (statusCode !== 200) {
        return this.#refusal(lane, statusCode, headers, await body.text().catch(() => ''))
      }
      const type = String(headers['content-type'])
      if (type.includes('html')) return await body.dump().then(() => WEB_PAGE)
      isMidReply = true
      watcher.onAccepted(readLimits(headers, Date.now()))
      const { stream, wire } = parcel.request
      if (stream && !type.includes('json')) {
        const readEvent = wire.openStream(parcel.request, parcel.isOurs)
        const read = (data: string) => {
          const chunk = readEvent(data)
          if (chunk && !chunk.isFiller) silence?.refresh()
          if (chunk) meter.see(chunk)
          if (chunk?.text) watcher.onPreview?.(chunk.text)
          return chunk
        }
        return { outcome: 'succeeded', rest: await readStream(body, read, watcher.onText) }
      }
      const reply = await body.text()
      const reading = wire.readWhole(parseJson(reply))
      if (!reading) throw new Error(`this is no completion: ${reply.slice(0, 2000)}`)
      meter.see(reading)
      if (reading.isError) throw new ErrorInReply(reply)
      if (stream) throw new Error('it answered a streamed request without streaming')
      return { outcome: 'succeeded', rest: [{ ...reading, event: reply }] }
    } catch (error) {
      if (signal.aborted) return { outcome: 'cancelled' }
      if (error instanceof ErrorInReply) {
        return {
          ...this.#refusal(lane, 200, {}, error.message),
          outcome: meter.hasOutput ? 'broken' : 'refused',
        }
      }
      const wasSent = isMidReply || !NEVER_SENT.test(codeOf(error) ?? '')
      const message = `${wasSent ? 'broke off' : 'cannot be reached'}: ${this.#quote(lane, messageOf(error))}`
      const fault = wasSent ? 'broken' : 'unreachable'
      const failure: LaneFailure = { fault, message, waitMs: undefined, isMidReply }
      const leftBy = error instanceof EndedEarly ? undefined : 'connection'
      return { outcome: wasSent ? 'broken' : 'refused', failure, status: 502, readings: [], leftBy }
    } finally {
      clearTimeout(silence)
    }
  }

  stop(): Promise<void> {
    return this.#agent.destroy()
  }

  #post(
    { lane, model: { dialect } }: Route,
    { request, headers, body, session }: Parcel,
    signal: AbortSignal,
  ) {
    const key = this.#keys.get(lane.name)
    const { origin, pathname, search } = new URL(lane.baseUrl)
    const isMessages = request.wire.name === 'messages'
    return this.#agent.request({
      origin,
      path: pathname.replace(/\/*$/, WIRE_PATHS[request.wire.name]) + search,
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'user-agent': this.#userAgent,
        ...(key && !(isMessages && dialect?.refusesBearer) && { authorization: `Bearer ${key}` }),
        ...(isMessages && { 'x-api-key': key, 'anthropic-version': ANTHROPIC_VERSION }),
        ...headers,
        ...(dialect?.sessionHeader && { [dialect.sessionHeader]: session ?? randomUUID() }),
      },
      body,
      signal,
      headersTimeout: Math.ceil(lane.silenceSeconds * 1000),
      bodyTimeout: 0,
    })
  }

  #refusal(lane: Lane, status: number, given: Headers, body: string): Failed {
    const { fault, message: said, headers: repeated, refusesSeals } = classify(status, body)
    const [headers, now, isMidReply] = [{ ...repeated, ...given }, Date.now(), status === 200]
    const message = `answered${isMidReply ? '' : ` ${status}`}: ${this.#quote(lane, said)}`
    const failure = { fault, message, waitMs: readWait(headers, said, now), isMidReply }
    const refusal = { failure, status, readings: readLimits(headers, now), refusesSeals }
    return TIMED_OUT.includes(status)
      ? { ...refusal, outcome: 'broken', leftBy: 'proxy' }
      : { ...refusal, outcome: 'refused' }
  }

  /** Providers like to repeat a key that they refuse, and this text goes to harnesses and receipts. */
  #quote(lane: Lane, said: string): string {
    const key = this.#keys.get(lane.name)
    return clip(oneLine(withoutNul(key ? said.replaceAll(key, '[key]') : said)), 500)
  }
}

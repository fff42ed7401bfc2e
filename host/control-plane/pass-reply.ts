import type { ServerResponse } from 'node:http'
import { createParser } from 'eventsource-parser'
import type { Dispatcher } from 'undici'
import type { Traits } from '../../shared/contracts/harnesses.ts'
import { LANE_HEADER } from '../../shared/contracts/host-protocol.ts'
import { type Ending, RELAY_HEADER, type ReplyFrame, replyFrame } from '../../shared/contracts/wires.ts'

/** One model request of a harness, as its lease sees it. */
export interface ModelCall {
  /** Whether the harness is waiting for the gateway or a lane, as it is at first, or a provider is at work. */
  onWaiting(isWaiting: boolean): void
  onPreview(text: string): void
  /**
   * Nothing that could set off a tool reaches the harness before this resolves, nor at all if it gives false. `ending` is a
   * whole reply's.
   */
  beforeTools(ending?: Ending): Promise<boolean>
  onEnd(wasCut: boolean): void
}

const PASSED_HEADERS = ['content-type', 'retry-after', LANE_HEADER]

/** Hands the gateway's answer to a harness. It is made once for each request, however often the gateway is asked. */
export class ReplyPasser {
  /** Whether any of a reply has reached the harness. Until then the gateway can be asked again. */
  hasBegun = false
  readonly #outgoing: ServerResponse
  readonly #call: ModelCall
  readonly #replies: Traits['replies']

  constructor(outgoing: ServerResponse, call: ModelCall, replies: Traits['replies']) {
    this.#outgoing = outgoing
    this.#call = call
    this.#replies = replies
  }

  /** Throws when the gateway is to be asked again, or goes away. */
  async pass({ statusCode, headers, body }: Dispatcher.ResponseData): Promise<void> {
    if (statusCode > 501 && (!headers[LANE_HEADER] || this.#replies === 'whole')) {
      await body.dump()
      throw new Error('The gateway is away, or cannot serve the request yet.')
    }
    if (!headers[RELAY_HEADER]) {
      const passed = Object.entries(headers).filter(([name]) => PASSED_HEADERS.includes(name))
      return this.#answer(statusCode, Object.fromEntries(passed), await body.text())
    }

    let withheld = ''
    for await (const frame of readFrames(body)) {
      this.#call.onWaiting(frame.kind === 'filler' && frame.isWaiting)
      if (frame.kind === 'error') return this.#fail(frame)
      if (frame.kind === 'end') {
        if (await this.#call.beforeTools(frame.ending)) this.#begin(frame).end(withheld + frame.text)
        return
      }
      if (frame.kind === 'preview') this.#call.onPreview(frame.text)
      else if (frame.kind === 'filler') {
        if (this.#replies === 'padded' && frame.text) this.#begin(frame).write(frame.text)
      } else if (this.#replies !== 'streamed') withheld += frame.text
      else {
        this.hasBegun = true
        this.#begin(frame).write(frame.text)
      }
    }
    throw new Error('The gateway went away.')
  }

  /** The gateway had to send 200 to keep the connection alive, but a harness acts on the true status. */
  async #fail({ status, json, text }: Extract<ReplyFrame, { kind: 'error' }>): Promise<void> {
    const isWorthWaiting = this.#replies === 'whole' ? status > 501 : status === 503
    if (isWorthWaiting && !this.hasBegun) throw new Error('The gateway cannot serve the request yet.')
    await this.#answer(status, { 'content-type': 'application/json' }, json, text)
  }

  /** `lastWords` end a response whose headers have gone out. Without them it is cut, so as not to pass for a reply. */
  async #answer(status: number, headers: Dispatcher.ResponseData['headers'], body: string, lastWords = '') {
    if (!(await this.#call.beforeTools())) return
    if (!this.#outgoing.headersSent) this.#outgoing.writeHead(status, headers).end(body)
    else if (lastWords) this.#outgoing.end(lastWords)
    else this.#outgoing.destroy()
  }

  #begin({ headers }: ReplyFrame): ServerResponse {
    return this.#outgoing.headersSent ? this.#outgoing : this.#outgoing.writeHead(200, headers)
  }
}

async function* readFrames(body: AsyncIterable<Uint8Array>): AsyncIterable<ReplyFrame> {
  const frames: ReplyFrame[] = []
  const parser = createParser({ onEvent: ({ data }) => frames.push(replyFrame.parse(JSON.parse(data))) })
  const decoder = new TextDecoder()
  for await (const bytes of body) {
    parser.feed(decoder.decode(bytes, { stream: true }))
    yield* frames.splice(0)
  }
}

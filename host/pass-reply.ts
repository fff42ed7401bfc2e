import type { ServerResponse } from 'node:http'
import type { Dispatcher } from 'undici'
import { z } from 'zod'
import { FILLER, LANE_HEADER } from '../shared/contracts/host-protocol.ts'
import { parseJson } from '../shared/parse.ts'

/** One model request of a harness, as its lease sees it. */
export interface ModelCall {
  /** Whether the harness is waiting for the gateway or a lane, as it is at first, or a provider is at work. */
  onWaiting(isWaiting: boolean): void
  /** Nothing that could set off a tool reaches the harness before this resolves. */
  beforeTools(): Promise<void>
  onEnd(wasCut: boolean): void
}

const PASSED_HEADERS = ['content-type', 'retry-after', LANE_HEADER]
const TOOL_CALL = /"tool_calls":\s*\[\s*\{/
const LEADING_FILLER = /^(?::[^\n]*\n|\s)*/

const lateError = z.object({ error: z.looseObject({ status: z.int().min(400).max(599) }) })

/** Hands the gateway's answer to a harness. It is made once for each request, however often the gateway is asked. */
export class ReplyPasser {
  /** Whether any of a reply has reached the harness. Until then the gateway can be asked again. */
  hasBegun = false
  readonly #outgoing: ServerResponse
  readonly #call: ModelCall
  readonly #isWhole: boolean

  /** With `isWhole`, the harness gets its reply all at once, and the gateway's filler to keep it waiting. */
  constructor(outgoing: ServerResponse, call: ModelCall, isWhole: boolean) {
    this.#outgoing = outgoing
    this.#call = call
    this.#isWhole = isWhole
  }

  /** Throws when the gateway is away or goes away. */
  async pass({ statusCode, headers, body }: Dispatcher.ResponseData): Promise<void> {
    if (statusCode > 501 && !headers[LANE_HEADER]) {
      await body.dump()
      throw new Error('The gateway is away.')
    }
    const outgoing = this.#outgoing
    const passed = Object.fromEntries(
      Object.entries(headers).filter(([name]) => PASSED_HEADERS.includes(name)),
    )
    const begun = () => (outgoing.headersSent ? outgoing : outgoing.writeHead(statusCode, passed))
    const isStream = headers['content-type'] === 'text/event-stream'

    // Latin-1 keeps every byte as it is, wherever a character is split.
    let withheld = ''
    let hasContent = false
    let isLive = isStream && !this.#isWhole
    for await (const chunk of body) {
      const text = chunk.toString('latin1')
      withheld = hasContent ? withheld + text : (withheld + text).replace(LEADING_FILLER, '')
      hasContent ||= /^[^:]/.test(withheld)
      this.#call.onWaiting(isStream ? text.endsWith(FILLER.held) : !hasContent)
      if (this.#isWhole && !hasContent) begun().write(isStream ? FILLER.held : FILLER.json)

      // A tool call runs on sight, so it may arrive only together with the end of its reply.
      isLive &&= !TOOL_CALL.test(withheld) && !withheld.startsWith('data: {"error"')
      const complete = isLive ? withheld.slice(0, withheld.lastIndexOf('\n\n') + 2) : ''
      if (complete.length > 1) {
        this.hasBegun = true
        begun().write(complete, 'latin1')
        withheld = withheld.slice(complete.length)
      }
    }

    const reply = Buffer.from(withheld, 'latin1')
    const refusal = this.hasBegun || statusCode !== 200 ? undefined : readLateError(reply)
    if (refusal?.error.status === 503) throw new Error('The gateway cannot serve the request yet.')
    await this.#call.beforeTools()
    if (refusal && outgoing.headersSent && !isStream) outgoing.destroy()
    else if (!refusal || outgoing.headersSent) begun().end(reply)
    else {
      outgoing
        .writeHead(refusal.error.status, { 'content-type': 'application/json' })
        .end(JSON.stringify(refusal))
    }
  }
}

/** The gateway had to send 200 to keep the connection alive, but a harness acts on the true status. */
function readLateError(reply: Buffer) {
  const json = /^(?:data: )?(\{"error".*)/.exec(reply.subarray(0, 10_000).toString())?.[1]
  return json ? lateError.safeParse(parseJson(json)).data : undefined
}

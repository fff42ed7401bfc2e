import type { ServerResponse } from 'node:http'
import type { Dispatcher } from 'undici'
import { LANE_HEADER } from '../shared/contracts/host-protocol.ts'

/** One model request of a harness, as its lease sees it. */
export interface ModelCall {
  /** The gateway has answered, so the harness is no longer waiting for it or for a lane. */
  onAnswer(): void
  /** Nothing that could set off a tool reaches the harness before this resolves. */
  beforeTools(): Promise<void>
  onEnd(wasCut: boolean): void
}

const PASSED_HEADERS = ['content-type', 'retry-after', LANE_HEADER]
const TOOL_CALL = /"tool_calls":\s*\[\s*\{/

/** Throws when the gateway is away or goes away. If nothing has reached the harness by then, it need never know. */
export async function passReply(
  reply: Dispatcher.ResponseData,
  outgoing: ServerResponse,
  call: ModelCall,
  whole: boolean,
): Promise<void> {
  const { statusCode, headers, body } = reply
  if (statusCode > 501 && !headers[LANE_HEADER]) {
    await body.dump()
    throw new Error('The gateway is away.')
  }
  call.onAnswer()
  const passed = Object.fromEntries(Object.entries(headers).filter(([name]) => PASSED_HEADERS.includes(name)))
  const begun = () => (outgoing.headersSent ? outgoing : outgoing.writeHead(statusCode, passed))

  const withheld: Buffer[] = []
  let isLive = !whole && headers['content-type'] === 'text/event-stream'
  let recent = ''
  for await (const chunk of body) {
    // A tool call runs on sight, so it may arrive only together with the end of its reply.
    recent = recent.slice(-40) + chunk.toString('latin1')
    isLive &&= !TOOL_CALL.test(recent)
    if (isLive) begun().write(chunk)
    else withheld.push(chunk)
  }
  await call.beforeTools()
  begun().end(Buffer.concat(withheld))
}

import type { IncomingMessage, ServerResponse } from 'node:http'
import { request } from 'undici'
import { DELEGATED_HEADER } from '../../shared/contracts/delegation.ts'
import { readBody } from '../../shared/http/server.ts'
import type { ControlPlane } from './control-plane.ts'

const TIMEOUT_MS = 60_000

/** Hands a harness's MCP request to the API. Every tool is safe to call again, so it waits out an outage. */
export async function passMcp(
  plane: ControlPlane,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
  onCall: () => (hasDelegated: boolean) => void,
): Promise<void> {
  if (incoming.method !== 'POST') return void outgoing.writeHead(405, { allow: 'POST' }).end()
  const gone = new AbortController()
  outgoing.on('close', () => gone.abort())
  const options = {
    method: 'POST',
    body: await readBody(incoming),
    headers: {
      authorization: incoming.headers.authorization,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
    },
    headersTimeout: TIMEOUT_MS,
    bodyTimeout: TIMEOUT_MS,
    signal: gone.signal,
    dispatcher: plane.agent,
  }
  const ask = async (url: string) => {
    const { statusCode, headers, body } = await request(`${url}/mcp`, options)
    return { statusCode, hasDelegated: DELEGATED_HEADER in headers, content: await body.text() }
  }

  const onEnd = onCall()
  let answer: Awaited<ReturnType<typeof ask>> | undefined
  try {
    for (let tries = 0; ; tries++) {
      const { url } = plane
      answer = await ask(url).catch(() => undefined)
      if (answer && answer.statusCode <= 501) break
      await plane.backOff(url, tries, gone.signal)
    }
  } finally {
    onEnd(answer?.hasDelegated ?? false)
  }
  outgoing.writeHead(answer.statusCode, { 'content-type': 'application/json' }).end(answer.content)
}

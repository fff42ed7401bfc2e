import type { IncomingMessage, ServerResponse } from 'node:http'
import { createServer } from 'node:http'
import { request } from 'undici'
import { DELEGATED_HEADER } from '../../shared/contracts/delegation.ts'
import type { Traits } from '../../shared/contracts/harnesses.ts'
import { RELAY_HEADER, WIRE_PATHS, wireHeadersOf } from '../../shared/contracts/wires.ts'
import { hangUp, listen, readBody, whenClosed } from '../../shared/http/server.ts'
import type { ControlPlane } from './control-plane.ts'
import { type ModelCall, ReplyPasser } from './pass-reply.ts'

const TIMEOUT_MS = 60_000

/** Hands a harness's MCP request to the API. Every tool is safe to call again, so it waits out an outage. */
async function passMcp(
  plane: ControlPlane,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
  onCall: () => (hasDelegated: boolean) => void,
): Promise<void> {
  if (incoming.method !== 'POST') return void outgoing.writeHead(405, { allow: 'POST' }).end()
  const gone = whenClosed(outgoing)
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
    signal: gone,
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
      await plane.backOff(url, tries, gone)
    }
  } finally {
    onEnd(answer?.hasDelegated ?? false)
  }
  outgoing.writeHead(answer.statusCode, { 'content-type': 'application/json' }).end(answer.content)
}

const ROUTES = [...Object.values(WIRE_PATHS).map((path) => `POST /v1${path}`), 'GET /v1/models']

interface RelayClient {
  replies: Traits['replies']
  /** Undefined when the harness is being stopped. Its request then waits for that, and costs nothing. */
  onCall(body: Buffer | undefined): ModelCall | undefined
  /** Gives what to call when the fleet's MCP server has answered. */
  onToolCall(): (hasDelegated: boolean) => void
}

/**
 * The gateway and the MCP server, as harnesses on this host reach them. A request waits here for as long as the gateway is away, so no
 * harness spends its own retries on that. And while a request is here its harness is between two steps, which is
 * when files and conversation agree.
 */
export class Relay {
  url = ''
  mcpUrl = ''
  readonly #plane: ControlPlane
  readonly #clients = new Map<string, RelayClient>()
  readonly #server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (incoming, outgoing) => {
    this.#serve(incoming, outgoing).catch(() => outgoing.destroy())
  })

  constructor(plane: ControlPlane) {
    this.#plane = plane
  }

  async start(): Promise<void> {
    const origin = await listen(this.#server)
    this.url = `${origin}/v1`
    this.mcpUrl = `${origin}/mcp`
  }

  stop(): Promise<void> {
    return hangUp(this.#server)
  }

  /** Returns the function that shuts the key out again. */
  admit(key: string, client: RelayClient): () => void {
    this.#clients.set(`Bearer ${key}`, client)
    return () => this.#clients.delete(`Bearer ${key}`)
  }

  async #serve(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const { authorization = `Bearer ${incoming.headers['x-api-key']}` } = incoming.headers
    const client = this.#clients.get(authorization)
    if (!client) return refuse(outgoing, 401, 'unauthorized', 'This is not the key of a lease on this host.')
    const path = incoming.url?.split('?')[0] ?? ''
    if (path === '/mcp') return passMcp(this.#plane, incoming, outgoing, client.onToolCall)
    const method = incoming.method === 'POST' ? 'POST' : 'GET'
    if (!ROUTES.includes(`${incoming.method} ${path}`)) {
      return refuse(outgoing, 404, 'not_found', `The gateway has only ${ROUTES.join(', ')}.`)
    }
    const headers = { ...wireHeadersOf(incoming), authorization, [RELAY_HEADER]: 'frames' }
    const body = method === 'POST' ? await readBody(incoming) : undefined
    const gone = whenClosed(outgoing)

    const call = client.onCall(body)
    if (!call) return
    const passer = new ReplyPasser(outgoing, call, client.replies)
    let wasCut = false
    try {
      for (let tries = 0; !outgoing.writableEnded && !outgoing.destroyed; tries++) {
        const { url } = this.#plane
        try {
          return await this.#plane.whileAlive(url, gone, async (signal) => {
            const options = { method, body, headers, signal, dispatcher: this.#plane.agent }
            await passer.pass(await request(url + path, options))
          })
        } catch (error) {
          wasCut = passer.hasBegun
          if (wasCut) throw error
          call.onWaiting(true)
          await this.#plane.backOff(url, tries, gone)
        }
      }
    } finally {
      // One that gives up waiting can be told to go on.
      call.onEnd(wasCut || (client.replies === 'whole' && gone.aborted && !outgoing.writableEnded))
    }
  }
}

function refuse(outgoing: ServerResponse, status: number, code: string, message: string): void {
  outgoing.writeHead(status, { 'content-type': 'application/json' })
  outgoing.end(JSON.stringify({ error: { message, type: 'invalid_request_error', param: null, code } }))
}

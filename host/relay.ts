import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { request } from 'undici'
import { hangUp, listen } from '../shared/listen.ts'
import { readBody } from '../shared/read-body.ts'
import type { ControlPlane } from './control-plane.ts'
import { type ModelCall, ReplyPasser } from './pass-reply.ts'

export interface RelayClient {
  /** Whether the harness tries again by itself when a stream breaks. If not, it gets each reply whole. */
  retriesStreams: boolean
  onCall(): ModelCall
}

/**
 * The gateway, as harnesses on this host reach it. A request waits here for as long as the gateway is away, so no
 * harness spends its own retries on that. And while a request is here its harness is between two steps, which is
 * when files and conversation agree.
 */
export class Relay {
  url = ''
  readonly #plane: ControlPlane
  readonly #clients = new Map<string, RelayClient>()
  readonly #server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (incoming, outgoing) => {
    this.#serve(incoming, outgoing).catch(() => outgoing.destroy())
  })

  constructor(plane: ControlPlane) {
    this.#plane = plane
  }

  async start(): Promise<void> {
    this.url = `${await listen(this.#server)}/v1`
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
    const { authorization = '' } = incoming.headers
    const client = this.#clients.get(authorization)
    if (!client) return refuse(outgoing, 401, 'unauthorized', 'This is not the key of a lease on this host.')
    const path = incoming.url?.split('?')[0] ?? ''
    const method = incoming.method === 'POST' ? 'POST' : 'GET'
    if (!['POST /v1/chat/completions', 'GET /v1/models'].includes(`${incoming.method} ${path}`)) {
      return refuse(
        outgoing,
        404,
        'not_found',
        'The gateway has only POST /v1/chat/completions and GET /v1/models.',
      )
    }
    const body = method === 'POST' ? await readBody(incoming) : undefined
    const gone = new AbortController()
    outgoing.on('close', () => gone.abort())

    const call = client.onCall()
    const passer = new ReplyPasser(outgoing, call, !client.retriesStreams)
    let wasCut = false
    try {
      for (let tries = 0; !outgoing.writableEnded; tries++) {
        const { url } = this.#plane
        try {
          await this.#plane.whileAlive(url, gone.signal, async (signal) => {
            const options = {
              method,
              body,
              headers: { authorization },
              signal,
              dispatcher: this.#plane.agent,
            }
            await passer.pass(await request(url + path, options))
          })
        } catch (error) {
          wasCut = passer.hasBegun
          if (wasCut) throw error
          call.onWaiting(true)
          await this.#plane.backOff(url, tries, gone.signal)
        }
      }
    } finally {
      call.onEnd(wasCut)
    }
  }
}

function refuse(outgoing: ServerResponse, status: number, code: string, message: string): void {
  outgoing.writeHead(status, { 'content-type': 'application/json' })
  outgoing.end(JSON.stringify({ error: { message, type: 'invalid_request_error', param: null, code } }))
}

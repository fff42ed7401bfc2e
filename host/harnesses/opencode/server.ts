import { randomBytes } from 'node:crypto'
import { setMaxListeners } from 'node:events'
import { createInterface } from 'node:readline'
import { PassThrough } from 'node:stream'
import { createOpencodeClient, type GlobalEvent, type OpencodeClient } from '@opencode-ai/sdk/v2/client'
import { createParser } from 'eventsource-parser'
import { Agent, request } from 'undici'
import { messageOf, OxfleetError } from '../../../shared/errors/errors.ts'
import type { Start } from '../../../shared/launch/messages.ts'
import { type Running, startProgram } from '../../../shared/launch/run-program.ts'
import { pause, unlessAborted } from '../../../shared/runtime/timing.ts'
import { tail } from '../../../shared/text/text.ts'
import { Bridge, type Party } from './bridge.ts'

export type ServerEvent = GlobalEvent['payload']

const START_TIMEOUT_MS = 120_000
/** OpenCode keeps an instance for each directory, and runs the plugins that it finds there. All conversations share this one. */
export const DIRECTORY = '/'

/** One `opencode serve`. It starts at once; `connect` waits for it. */
export class Server {
  readonly #password = randomBytes(24).toString('hex')
  readonly #authorization = `Basic ${btoa(`opencode:${this.#password}`)}`
  // A prompt's answer comes when the whole task is done, hours later perhaps.
  readonly #agent = new Agent({ headersTimeout: 0, bodyTimeout: 0, keepAliveMaxTimeout: 2000 })
  readonly #bridge = new Bridge(this.#password)
  readonly #listeners = new Map<string, (event: ServerEvent) => void>()
  readonly #gone = new AbortController()
  readonly #running: Promise<Running>
  readonly #client: Promise<OpencodeClient>
  readonly #stdout = new PassThrough()
  #said = ''

  /** `prepare` makes the server's state and says how to start it with these arguments. */
  constructor(prepare: (args: string[], bridgeUrl: string, password: string) => Promise<Start>) {
    setMaxListeners(0, this.gone)
    this.#running = this.#bridge
      .start()
      .then((url) => prepare(['serve', '--hostname', '127.0.0.1', '--port', '0'], url, this.#password))
      .then((launch) =>
        startProgram(launch, {
          onStdout: (chunk) => this.#stdout.write(chunk),
          onStderr: (chunk) => {
            this.#said = tail(this.#said + chunk, 2000)
          },
        }),
      )
    this.#client = this.#running.then((running) => this.#watch(running))
    this.#client.catch((error) => this.#lose(messageOf(error)))
  }

  /** Aborts, with an `interrupted` error, once the process is gone. */
  get gone(): AbortSignal {
    return this.#gone.signal
  }

  connect(): Promise<OpencodeClient> {
    return unlessAborted(this.#client, this.gone)
  }

  /** Gives a conversation its tools, and sends its events to `listener`, until `detach`. */
  attach(sessionId: string, party: Party, listener: (event: ServerEvent) => void): void {
    this.#bridge.parties.set(sessionId, party)
    this.#listeners.set(sessionId, listener)
  }

  detach(sessionId: string): void {
    this.#bridge.parties.delete(sessionId)
    this.#listeners.delete(sessionId)
  }

  async stop(): Promise<void> {
    this.#lose('it was stopped')
    const running = await this.#running.catch(() => undefined)
    running?.kill()
    await Promise.allSettled([running?.ended, this.#agent.destroy(), this.#bridge.stop()])
  }

  #lose(why: string): void {
    this.#gone.abort(new OxfleetError('interrupted', `OpenCode ended: ${why}. ${this.#said.trim()}`.trim()))
  }

  async #fetch(asked: Request): Promise<Response> {
    const { statusCode, headers, body } = await request(asked.url, {
      method: asked.method,
      headers: Object.fromEntries(asked.headers),
      body: asked.body && Buffer.from(await asked.arrayBuffer()),
      dispatcher: this.#agent,
    })
    const bytes = await body.arrayBuffer()
    return new Response(bytes.byteLength > 0 ? bytes : null, {
      status: statusCode,
      headers: { 'content-type': String(headers['content-type']) },
    })
  }

  async #watch({ ended, kill }: Running): Promise<OpencodeClient> {
    ended.then(
      (code) => this.#lose(code === null ? 'it was killed' : `it exited with ${code}`),
      (error) => this.#lose(messageOf(error)),
    )
    const timer = setTimeout(kill, START_TIMEOUT_MS)
    this.gone.addEventListener('abort', () => clearTimeout(timer))
    const url = await new Promise<string>((resolve) => {
      createInterface(this.#stdout).on('line', (line) => {
        const [url] = /(?<=listening on )http:\/\/\S+/.exec(line) ?? []
        if (url) resolve(url)
      })
    })
    await new Promise<void>((resolve) => void this.#follow(url, resolve))
    const client = createOpencodeClient({
      baseUrl: url,
      directory: DIRECTORY,
      headers: { authorization: this.#authorization },
      fetch: (input) => this.#fetch(new Request(input)),
    })
    // Listing the tools makes it load the plugin.
    await client.tool.ids()
    clearTimeout(timer)
    if (!this.#bridge.isReached) throw new Error("it did not load Oxfleet's plugin")
    return client
  }

  /** Events are only for show: a conversation's end is the answer to its prompt, so a lost event hangs nothing. */
  async #follow(url: string, onConnected: () => void): Promise<void> {
    while (!this.gone.aborted) {
      const parser = createParser({
        onEvent: ({ data }) => {
          onConnected()
          const { payload }: GlobalEvent = JSON.parse(data)
          const about = 'properties' in payload ? payload.properties : undefined
          if (about && 'sessionID' in about) this.#listeners.get(String(about.sessionID))?.(payload)
        },
      })
      try {
        const headers = { authorization: this.#authorization }
        const { body } = await request(`${url}/global/event`, { headers, dispatcher: this.#agent })
        const decoder = new TextDecoder()
        for await (const chunk of body) parser.feed(decoder.decode(chunk, { stream: true }))
      } catch {
        // The stream is opened again, unless the process is gone.
      }
      await pause(100, this.gone)
    }
  }
}

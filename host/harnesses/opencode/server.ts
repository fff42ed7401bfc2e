import { randomBytes } from 'node:crypto'
import { setMaxListeners } from 'node:events'
import { createInterface } from 'node:readline'
import { PassThrough } from 'node:stream'
import { createOpencodeClient, type GlobalEvent, type OpencodeClient } from '@opencode-ai/sdk/v2/client'
import { createParser } from 'eventsource-parser'
import { Agent, request } from 'undici'
import { messageOf, OxfleetError } from '../../../shared/errors.ts'
import { type Running, startProgram } from '../../../shared/launch/run-program.ts'
import { tail } from '../../../shared/text.ts'
import { pause, unlessAborted } from '../../../shared/timing.ts'
import type { Launch } from '../../sandbox/sandbox.ts'

export type ServerEvent = GlobalEvent['payload']

const START_TIMEOUT_MS = 120_000

/** One `opencode serve`. It starts at once; `connect` waits for it. */
export class Server {
  readonly #password = randomBytes(24).toString('hex')
  readonly #authorization = `Basic ${btoa(`opencode:${this.#password}`)}`
  // A prompt's answer comes when the whole task is done, hours later perhaps.
  readonly #agent = new Agent({ headersTimeout: 0, bodyTimeout: 0, keepAliveMaxTimeout: 2000 })
  readonly #listeners = new Map<string, (event: ServerEvent) => void>()
  readonly #gone = new AbortController()
  readonly #running: Promise<Running>
  readonly #url: Promise<string>
  readonly #stdout = new PassThrough()
  #said = ''

  /** `prepare` makes the server's state and says how to start it with these arguments. */
  constructor(prepare: (args: string[], password: string) => Promise<Launch>) {
    setMaxListeners(0, this.gone)
    this.#running = prepare(['serve', '--hostname', '127.0.0.1', '--port', '0'], this.#password).then(
      (launch) =>
        startProgram(launch, {
          onStdout: (chunk) => this.#stdout.write(chunk),
          onStderr: (chunk) => {
            this.#said = tail(this.#said + chunk, 2000)
          },
        }),
    )
    this.#url = this.#running.then((running) => this.#watch(running))
    this.#url.catch((error) => this.#lose(messageOf(error)))
  }

  /** Aborts, with an `interrupted` error, once the process is gone. */
  get gone(): AbortSignal {
    return this.#gone.signal
  }

  /** A client for one directory, whose events go to `listener` until `disconnect`. */
  async connect(directory: string, listener: (event: ServerEvent) => void): Promise<OpencodeClient> {
    const baseUrl = await unlessAborted(this.#url, this.gone)
    this.#listeners.set(directory, listener)
    return createOpencodeClient({
      baseUrl,
      directory,
      headers: { authorization: this.#authorization },
      fetch: (input) => this.#fetch(new Request(input)),
    })
  }

  disconnect(directory: string): void {
    this.#listeners.delete(directory)
  }

  async stop(): Promise<void> {
    this.#lose('it was stopped')
    const running = await this.#running.catch(() => undefined)
    running?.kill()
    await Promise.allSettled([running?.ended, this.#agent.destroy()])
  }

  #lose(why: string): void {
    this.#gone.abort(new OxfleetError('interrupted', `OpenCode ended: ${why}. ${this.#said.trim()}`.trim()))
  }

  async #fetch(asked: Request): Promise<Response> {
    const {
      statusCode: status,
      headers,
      body,
    } = await request(asked.url, {
      method: asked.method,
      headers: Object.fromEntries(asked.headers),
      body: asked.body && Buffer.from(await asked.arrayBuffer()),
      dispatcher: this.#agent,
    })
    const bytes = await body.arrayBuffer()
    return new Response(bytes.byteLength > 0 ? bytes : null, {
      status,
      headers: { 'content-type': String(headers['content-type']) },
    })
  }

  async #watch({ ended, kill }: Running): Promise<string> {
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
    clearTimeout(timer)
    return url
  }

  /** Events are only for show: a conversation's end is the answer to its prompt, so a lost event hangs nothing. */
  async #follow(url: string, onConnected: () => void): Promise<void> {
    while (!this.gone.aborted) {
      const parser = createParser({
        onEvent: ({ data }) => {
          onConnected()
          const { directory, payload }: GlobalEvent = JSON.parse(data)
          this.#listeners.get(directory)?.(payload)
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

import type { ServerResponse } from 'node:http'
import { LANE_HEADER } from '../../shared/contracts/host-protocol.ts'
import { RELAY_HEADER, type ReplyFrame } from '../../shared/contracts/wires.ts'
import type { OxfleetError } from '../../shared/errors.ts'
import type { Listener } from './call.ts'
import type { Served } from './gateway.ts'
import { toEvent } from './wires/json.ts'
import type { Chunk, ModelRequest } from './wires/wire.ts'

/**
 * How often a connection that has nothing to carry is kept alive. The first filler fixes the status at 200. A stream
 * can still say that it failed, but a whole reply does so poorly, so it waits for as long as proxies commonly allow.
 */
const FILL_EVERY_MS = { stream: 5000, whole: 45_000 }

const UNBUFFERED = { 'cache-control': 'no-cache', 'x-accel-buffering': 'no' }
const FRAMED = { 'content-type': 'text/event-stream', [RELAY_HEADER]: 'frames' }

/** The response to one model request, from the wait for a lane to the last byte. */
export class Reply implements Listener {
  readonly #outgoing: ServerResponse
  readonly #request: ModelRequest
  readonly #isForRelay: boolean
  readonly #timer: NodeJS.Timeout
  #headers: Record<string, string>
  #isWaiting = true
  /** Chunks that arrive together leave together, which is much cheaper than a write for each. */
  #unsent = ''

  constructor(outgoing: ServerResponse, request: ModelRequest, isForRelay: boolean) {
    const { stream } = request
    this.#outgoing = outgoing
    this.#request = request
    this.#isForRelay = isForRelay
    this.#headers = { 'content-type': stream ? 'text/event-stream' : 'application/json' }
    this.#timer = setInterval(
      () => this.#fill(stream ? `: ${this.#isWaiting ? 'waiting' : 'working'}\n\n` : '\n'),
      FILL_EVERY_MS[stream ? 'stream' : 'whole'],
    )
  }

  onHeld(): void {
    this.#isWaiting = true
  }

  /** A host's relay is told when a provider starts work, since only that is working time. */
  onAccepted(): void {
    this.#isWaiting = false
    if (this.#isForRelay) this.#fill('')
  }

  onChunk({ event }: Chunk, lane: string): void {
    this.#headers[LANE_HEADER] = lane
    if (this.#unsent === '')
      process.nextTick(() => this.#unsent && this.#send({ kind: 'words', ...this.#take('') }))
    this.#unsent += event
  }

  end({ lane, ending, rest }: Served): void {
    const { stream, wire } = this.#request
    const text = rest.map(({ event }) => event).join('') + (stream ? wire.streamEnd : '')
    this.#headers[LANE_HEADER] = lane
    this.#send({ kind: 'end', ending, ...this.#take(text) })
  }

  /** Whether an error can no longer be a response of its own. */
  get hasBegun(): boolean {
    return this.#outgoing.headersSent || this.#unsent !== ''
  }

  fail(error: OxfleetError): void {
    const { stream, wire } = this.#request
    // A client would take an error in the body of a 200 for a reply.
    if (!stream && !this.#isForRelay) return void this.#outgoing.destroy()
    const json = JSON.stringify(wire.errorBody(error))
    this.#send({
      kind: 'error',
      status: error.status,
      json,
      ...this.#take(stream ? wire.errorEvent(error) : ''),
    })
  }

  close(): void {
    clearInterval(this.#timer)
  }

  #take(more: string): Pick<ReplyFrame, 'text' | 'headers'> {
    const text = this.#unsent + more
    this.#unsent = ''
    return { text, headers: this.#headers }
  }

  #fill(text: string): void {
    this.#send({ kind: 'filler', isWaiting: this.#isWaiting, text, headers: this.#headers })
  }

  #send(frame: ReplyFrame): void {
    const outgoing = this.#outgoing
    const [headers, text] = this.#isForRelay
      ? [FRAMED, toEvent(JSON.stringify(frame))]
      : [frame.headers, frame.text]
    if (!outgoing.headersSent) outgoing.writeHead(200, { ...headers, ...UNBUFFERED })
    if (frame.kind === 'end' || frame.kind === 'error') outgoing.end(text)
    else outgoing.write(text)
  }
}

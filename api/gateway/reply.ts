import type { ServerResponse } from 'node:http'
import { LANE_HEADER } from '../../shared/contracts/host-protocol.ts'
import { RELAY_HEADER, type ReplyFrame } from '../../shared/contracts/wires.ts'
import type { OxfleetError } from '../../shared/errors/errors.ts'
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

const textOf = (chunks: Chunk[]): string => chunks.map(({ event }) => event).join('')

/** The response to one model request, from the wait for a lane to the last byte. */
export class Reply implements Listener {
  readonly #outgoing: ServerResponse
  readonly #request: ModelRequest
  readonly #isForRelay: boolean
  readonly #timer: NodeJS.Timeout
  readonly #headers: Record<string, string>
  #isWaiting = true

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

  onChunks(chunks: Chunk[], lane: string): void {
    this.#headers[LANE_HEADER] = lane
    this.#send({ kind: 'words', text: textOf(chunks), headers: this.#headers })
  }

  onPreview(text: string): void {
    if (this.#isForRelay) this.#send({ kind: 'preview', text, headers: this.#headers })
  }

  end({ lane, ending, rest }: Served): void {
    const { stream, wire } = this.#request
    this.#headers[LANE_HEADER] = lane
    this.#send({
      kind: 'end',
      ending,
      text: textOf(rest) + (stream ? wire.streamEnd : ''),
      headers: this.#headers,
    })
  }

  /** For an error that comes after the status has gone out. */
  fail(error: OxfleetError): void {
    const { stream, wire } = this.#request
    // A client would take an error in the body of a 200 for a reply.
    if (!stream && !this.#isForRelay) return void this.#outgoing.destroy()
    const [json, text] = [JSON.stringify(wire.errorBody(error)), stream ? wire.errorEvent(error) : '']
    this.#send({ kind: 'error', status: error.status, json, text, headers: this.#headers })
  }

  close(): void {
    clearInterval(this.#timer)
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

import type { ServerResponse } from 'node:http'
import { FILLER, LANE_HEADER } from '../../shared/contracts/host-protocol.ts'
import type { OxfleetError } from '../../shared/errors.ts'
import { openAiError } from '../http/problems.ts'
import type { Listener } from './gateway.ts'
import type { Chunk } from './read-stream.ts'
import type { CompletionRequest } from './wire.ts'

/**
 * How often a connection that has nothing to carry is kept alive. The first filler fixes the status at 200. A stream
 * can still say that it failed, but a whole reply does so poorly, so it waits for as long as proxies commonly allow.
 */
const FILL_EVERY_MS = { stream: 5000, whole: 45_000 }

/** The response to one completion request, from the wait for a lane to the last byte. */
export class Reply implements Listener {
  readonly #outgoing: ServerResponse
  readonly #request: CompletionRequest
  readonly #isForRelay: boolean
  readonly #timer: NodeJS.Timeout
  #isHeld = false
  /** Chunks that arrive together leave together, which is much cheaper than a write for each. */
  #unsent = ''

  /** A host's relay is told when a provider starts work, since only that is working time. */
  constructor(outgoing: ServerResponse, request: CompletionRequest, isForRelay: boolean) {
    this.#outgoing = outgoing
    this.#request = request
    this.#isForRelay = isForRelay
    this.#timer = setInterval(() => this.#fill(), FILL_EVERY_MS[request.stream ? 'stream' : 'whole'])
  }

  onHeld(): void {
    this.#isHeld = true
  }

  onAccepted(): void {
    this.#isHeld = false
    if (this.#isForRelay && this.#request.stream) this.#fill()
  }

  onChunk([data, part]: Chunk, lane: string): void {
    // The gateway always asks for usage, but a client that did not may not expect a chunk with no choices.
    if (!part.choices?.length && !this.#request.stream_options?.include_usage) return
    this.#begin(lane)
    if (this.#unsent === '') process.nextTick(() => this.#unsent && this.#outgoing.write(this.#takeUnsent()))
    this.#unsent += `data: ${data.replaceAll('\n', ' ')}\n\n`
  }

  end(lane: string, whole: string | undefined): void {
    this.#begin(lane).end(whole ?? `${this.#takeUnsent()}data: [DONE]\n\n`)
  }

  /** For an error that comes after the status has gone out. */
  fail(error: OxfleetError): void {
    // A client would take an error in the body of a 200 for a reply. A host's relay knows better.
    if (!this.#request.stream && !this.#isForRelay) return void this.#outgoing.destroy()
    const { status } = error
    const body = { ...openAiError(error).error, status }
    // A numeric code is what makes OpenCode try again. A clean end would make it loop.
    const json = JSON.stringify({ error: status === 502 ? { ...body, code: status } : body })
    this.#outgoing.end(this.#request.stream ? `${this.#takeUnsent()}data: ${json}\n\n` : json)
  }

  close(): void {
    clearInterval(this.#timer)
  }

  #takeUnsent(): string {
    const text = this.#unsent
    this.#unsent = ''
    return text
  }

  #fill(): void {
    this.#begin().write(this.#request.stream ? FILLER[this.#isHeld ? 'held' : 'working'] : FILLER.json)
  }

  #begin(lane?: string): ServerResponse {
    if (this.#outgoing.headersSent) return this.#outgoing
    return this.#outgoing.writeHead(200, {
      'content-type': this.#request.stream ? 'text/event-stream' : 'application/json',
      'cache-control': 'no-cache',
      'x-accel-buffering': 'no',
      ...(lane && { [LANE_HEADER]: lane }),
    })
  }
}

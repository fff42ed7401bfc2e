import type { HarnessEvent } from '../../shared/contracts/events.ts'
import type { Assignment, HostReport } from '../../shared/contracts/host-protocol.ts'
import { inTurn } from '../../shared/runtime/turns.ts'
import { hideKey, type Redactor } from '../../shared/text/redact.ts'
import type { ControlPlane } from '../control-plane/control-plane.ts'
import { redactorOf } from '../workspace/slot.ts'

const GATHER_MS = 150
const EVENT_LENGTH = 16_000
/**
 * Output beyond these is dropped, with a mark: what may wait for an API that is away, and what a lease may print in
 * all.
 */
const BUFFER_LENGTH = 1_000_000
const TOTAL_LENGTH = 20_000_000

/** Delivers a lease's reports in order and exactly once. Output may be dropped; nothing else ever is. */
export class Outbox {
  readonly #plane: ControlPlane
  readonly #assignment: Assignment
  readonly #fence: AbortController
  readonly #redactor: Redactor
  readonly #inTurn = inTurn()
  #sent = 0
  #events: HarnessEvent[] = []
  #buffered = 0
  #total = 0
  #dropped = 0
  #timer: NodeJS.Timeout | undefined

  /** `fence` is aborted when a report is refused, because none after it could be accepted. */
  constructor(plane: ControlPlane, assignment: Assignment, fence: AbortController) {
    this.#plane = plane
    this.#assignment = assignment
    this.#fence = fence
    this.#redactor = redactorOf(assignment)
  }

  emit(event: HarnessEvent): void {
    const length = JSON.stringify(event.data).length
    if (this.#buffered + length > BUFFER_LENGTH || this.#total + length > TOTAL_LENGTH) {
      this.#dropped += length
      if (this.#total + length > TOTAL_LENGTH) return
    } else {
      this.#markDropped()
      this.#buffered += length
      this.#total += length
      if (!joinText(this.#events.at(-1), event)) this.#events.push(event)
    }
    this.#timer ??= setTimeout(() => this.send().catch(() => {}), GATHER_MS)
  }

  reportRefused(host: string): void {
    // A report that fails ends the lease by itself.
    this.send({ kind: 'refused', host }).catch(() => {})
  }

  /** Sends the output so far and then `reports`, and resolves once the control plane has stored them. */
  send(...reports: HostReport[]): Promise<void> {
    return this.#inTurn(async () => {
      clearTimeout(this.#timer)
      this.#timer = undefined
      this.#markDropped()
      const output: HostReport[] = this.#events.length > 0 ? [{ kind: 'output', events: this.#events }] : []
      this.#events = []
      this.#buffered = 0
      return this.#deliver([...output, ...reports])
    })
  }

  async #deliver(reports: HostReport[]): Promise<void> {
    const { leaseId, generation } = this.#assignment
    const { signal } = this.#fence
    signal.throwIfAborted()
    if (reports.length === 0) return
    const batch = hideKey(
      this.#redactor.stringify({ generation, first: this.#sent + 1, reports }, 'command'),
      this.#assignment,
    )
    try {
      await this.#plane.call(`/hosts/leases/${leaseId}/reports`, { method: 'POST', body: batch, signal })
      this.#sent += reports.length
    } catch (error) {
      this.#fence.abort(error)
      throw error
    }
  }

  #markDropped(): void {
    if (this.#dropped === 0) return
    this.#events.push({
      type: 'host.notice',
      data: { text: `About ${this.#dropped} characters of output were left out here.` },
    })
    this.#dropped = 0
  }
}

/** Appends `next` to `last` when it only continues that text. */
function joinText(last: HarnessEvent | undefined, next: HarnessEvent): boolean {
  const isText = last?.type === 'harness.text' && next.type === 'harness.text'
  const isTerminal =
    last?.type === 'harness.terminal' &&
    next.type === 'harness.terminal' &&
    last.data.phase === next.data.phase &&
    last.data.callId === next.data.callId
  if (!(isText || isTerminal) || last.data.text.length > EVENT_LENGTH) return false
  last.data.text += next.data.text
  return true
}

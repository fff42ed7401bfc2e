import type { z } from 'zod'
import type { CancelMode, dispatchRequest } from '../shared/contracts/dispatch-request.ts'
import type { StreamEvent } from '../shared/contracts/events.ts'
import { type FleetUsage, fleetUsage, type LaneView, laneView } from '../shared/contracts/lanes.ts'
import {
  type ChildReceipt,
  childReceipt,
  type DispatchReceipt,
  dispatchReceipt,
} from '../shared/contracts/receipts.ts'
import { OxfleetError } from '../shared/errors/errors.ts'
import { Client } from './client.ts'

export type { ChildReceipt, DispatchReceipt, FleetUsage, LaneView, StreamEvent }
export { OxfleetError }

export type DispatchRequest = z.input<typeof dispatchRequest>
export type Budgets = Pick<DispatchRequest, 'concurrency' | 'costCeilingUsd'>

const dispatchPath = (id: string) => `/chat/dispatches/${encodeURIComponent(id)}`
const childPath = (id: string) => `/chat/children/${encodeURIComponent(id)}`

/** A client of the HTTP API. A call that fails throws an `OxfleetError` with the API's `code`. */
export class Oxfleet {
  readonly #client: Client

  constructor({ url = 'http://127.0.0.1:4141', token }: { url?: string; token: string }) {
    if (!token) throw new OxfleetError('unauthorized', 'The client needs a token.')
    this.#client = new Client(url, token.trim())
  }

  /** The same request and `idempotencyKey` again give the same dispatch. */
  dispatch(request: DispatchRequest, options: { idempotencyKey?: string } = {}): Promise<DispatchReceipt> {
    return this.#client.send('POST', '/chat/dispatches', request, dispatchReceipt, options.idempotencyKey)
  }

  listDispatches(): Promise<DispatchReceipt[]> {
    return this.#client.list('/chat/dispatches', dispatchReceipt)
  }

  getDispatch(id: string): Promise<DispatchReceipt> {
    return this.#client.get(dispatchPath(id), dispatchReceipt)
  }

  listChildren(dispatchId: string): Promise<ChildReceipt[]> {
    return this.#client.list(`${dispatchPath(dispatchId)}/children`, childReceipt)
  }

  getChild(id: string): Promise<ChildReceipt> {
    return this.#client.get(childPath(id), childReceipt)
  }

  /** Gives the receipt once the dispatch is final, or `signal` has aborted. One that is blocked is not final. */
  async follow(
    id: string,
    {
      onEvent,
      signal = new AbortController().signal,
    }: { onEvent?(event: StreamEvent): void; signal?: AbortSignal } = {},
  ): Promise<DispatchReceipt> {
    await this.#client.events(
      `${dispatchPath(id)}/events${onEvent ? '' : '?output=false'}`,
      (event) => onEvent?.(event),
      signal,
    )
    return this.getDispatch(id)
  }

  changeBudgets(id: string, budgets: Budgets): Promise<DispatchReceipt> {
    return this.#client.send('PATCH', dispatchPath(id), budgets, dispatchReceipt)
  }

  cancel(id: string, mode: CancelMode = 'checkpoint'): Promise<DispatchReceipt> {
    return this.#client.send('POST', `${dispatchPath(id)}/cancel`, { mode }, dispatchReceipt)
  }

  /** Gives the new dispatch, which continues the unfinished children. */
  resume(
    id: string,
    { idempotencyKey, ...budgets }: Budgets & { idempotencyKey?: string } = {},
  ): Promise<DispatchReceipt> {
    return this.#client.send('POST', `${dispatchPath(id)}/resume`, budgets, dispatchReceipt, idempotencyKey)
  }

  listLanes(): Promise<LaneView[]> {
    return this.#client.list('/fleet/lanes', laneView)
  }

  getUsage(since?: Date): Promise<FleetUsage> {
    return this.#client.get(`/fleet/usage${since ? `?since=${since.toISOString()}` : ''}`, fleetUsage)
  }
}

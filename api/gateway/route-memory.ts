import { LRUCache } from 'lru-cache'
import type { Route } from '../../shared/config/routes.ts'
import type { Outbound } from './outbound.ts'

const REMEMBERED_CALLERS = 10_000

/** What one API instance remembers of the routes for itself. */
export class RouteMemory {
  /** The route that last served each child and conversation. */
  readonly #lastUsed = new LRUCache<string, string>({ max: REMEMBERED_CALLERS })
  readonly #servedAt = new Map<string, number>()
  /** For a route whose prices have proved too low, the most that a request has cost. */
  readonly #overruns = new Map<string, number>()

  lastUsedBy(callerId: string | undefined): string | undefined {
    return callerId && this.#lastUsed.get(callerId)
  }

  servedAt({ key }: Route): number {
    return this.#servedAt.get(key) ?? 0
  }

  noteServed({ key }: Route, callerId: string | undefined, now: number): void {
    this.#servedAt.set(key, now)
    if (callerId) this.#lastUsed.set(callerId, key)
  }

  holdFor(outbound: Outbound, route: Route): number {
    return Math.max(outbound.worstCaseOn(route), this.#overruns.get(route.key) ?? 0)
  }

  noteOverrun({ key }: Route, cost: number): void {
    this.#overruns.set(key, cost)
  }
}

import { LRUCache } from 'lru-cache'
import type { Route } from '../../shared/config/routes.ts'

const REMEMBERED_CALLERS = 10_000

/** What the routes have shown to one child or conversation. */
export class Acquaintance {
  /** The key of the route that last served it. */
  lastUsed: string | undefined
  /** The keys of the routes that it left for another format. It is not sent back to them that way. */
  readonly left = new Set<string>()
  readonly #refusedSeals = new Map<string, Set<string>>()

  sealsRefusedBy({ key }: Route): ReadonlySet<string> | undefined {
    return this.#refusedSeals.get(key)
  }

  noteRefusedSeals({ key }: Route, seals: readonly string[]): void {
    this.#refusedSeals.set(key, new Set([...(this.#refusedSeals.get(key) ?? []), ...seals]))
  }
}

/** What one API instance remembers of the routes for itself. */
export class RouteMemory {
  readonly #callers = new LRUCache<string, Acquaintance>({
    max: REMEMBERED_CALLERS,
    memoMethod: () => new Acquaintance(),
  })
  readonly #servedAt = new Map<string, number>()
  /** For a route whose prices have proved too low, the most that a request has cost. */
  readonly #overruns = new Map<string, number>()

  acquaintanceOf(callerId: string | undefined): Acquaintance {
    return callerId ? this.#callers.memo(callerId) : new Acquaintance()
  }

  servedAt({ key }: Route): number {
    return this.#servedAt.get(key) ?? 0
  }

  noteServed({ key }: Route, now: number): void {
    this.#servedAt.set(key, now)
  }

  holdFor({ key }: Route, worstCase: number): number {
    return Math.max(worstCase, this.#overruns.get(key) ?? 0)
  }

  noteOverrun({ key }: Route, cost: number): void {
    this.#overruns.set(key, cost)
  }
}

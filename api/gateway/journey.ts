import type { NewRequest } from '../../db/ledger/holds.ts'
import type { Route } from '../../shared/config/routes.ts'
import type { MoveReason } from '../../shared/contracts/fleet.ts'
import type { Fault } from '../../shared/contracts/lanes.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import type { Ticket } from '../../shared/lanes/budget.ts'
import { LONGEST_STRAY_WAIT_MS } from '../../shared/lanes/strays.ts'
import { isRequestsOwn, needsUser, STRIKES_TO_OUT } from '../../shared/lanes/trouble.ts'
import { backoffMs } from '../../shared/runtime/timing.ts'
import type { Failed } from './upstream.ts'

/** A request that fails this often on a route that serves others in between is itself the trouble. */
const MAX_OWN_FAILURES = 8
const FREE_THROTTLES = 3
const LEAST_REST_MS = 50
const ASK_FOR_MONEY_EVERY_MS = 250

const mayBeOwn = ({ failure: { fault } }: Failed): boolean => fault === 'overloaded' || fault === 'broken'

/** A provider that says it is busy may well turn large requests away for a while, and serve small ones. */
const isBusy = ({ failure, status }: Failed): boolean =>
  status === 503 || status === 529 || /overloaded/i.test(failure.message)

/** A provider's refusal or failure, as opposed to one of ours. */
export class LaneError extends OxfleetError {
  readonly lane: string
  readonly fault: Fault
  /** The provider serves other requests, and there is no sign that it will ever serve this one. */
  readonly isHopeless: boolean

  constructor({ lane }: Route, { failure, status }: Failed, isHopeless = false) {
    const message = `The lane "${lane.name}" ${failure.message}`
    // This code and status make OpenCode compact its conversation and go on.
    if (failure.fault === 'too_large') super('context_length_exceeded', message)
    else if (!isRequestsOwn(failure.fault)) super('lane_failed', message)
    else super('lane_failed', message, { status: status >= 400 && status < 500 ? status : 400 })
    this.lane = lane.name
    this.fault = failure.fault
    this.isHopeless = isHopeless
  }
}

/** A ceiling that has no room for a request on some route. */
export interface Shortfall {
  accountId: string
  amount: number
}

/** Where one request may still go, and why it left where it has been. */
export class Journey {
  routes: readonly Route[]
  readonly notBefore = new Map<string, number>()
  /** Why the last route was given up. It is the request's answer if no other route serves it. */
  obstacle: LaneError | Shortfall | undefined
  /** Whether its last turn came to nothing through no fault of its own. */
  isOwedTurn = false
  /** By route: when it last failed there, how often, and how often with others served in between. */
  readonly #failures = new Map<string, { at: number; tries: number; own: number }>()
  #throttles = 0
  #from: Route | undefined
  #reason: MoveReason | undefined

  /**
   * The route that the caller used last goes first, for its prompt cache, but a fallback never before the model
   * itself.
   */
  constructor(routes: readonly Route[], model: string, lastUsed: string | undefined) {
    const rank = ({ name, key }: Route) => (name === model ? 0 : 2) + (key === lastUsed ? 0 : 1)
    this.routes = routes.toSorted((a, b) => rank(a) - rank(b))
    this.#from = this.routes[0]
  }

  moveTo(route: Route, passedOver: MoveReason | undefined): Pick<NewRequest, 'movedFrom' | 'movedBecause'> {
    if (route === this.#from) return {}
    return { movedFrom: this.#from?.lane.name, movedBecause: this.#reason ?? passedOver }
  }

  /** Puts off the routes that must wait for money, so that a cheaper one is tried. False when there is none. */
  tryCheaper(isDear: (route: Route) => boolean, now: number): boolean {
    if (this.routes.every(isDear)) return false
    for (const { key } of this.routes.filter(isDear)) this.notBefore.set(key, now + ASK_FOR_MONEY_EVERY_MS)
    this.#reason = 'cost_ceiling'
    return true
  }

  giveUp(isGivenUp: (route: Route) => boolean, obstacle: LaneError | Shortfall): void {
    this.routes = this.routes.filter((route) => !isGivenUp(route))
    // A caller can do something about a request that is too large, and nothing about one lane's dislikes.
    const isLesser = obstacle instanceof LaneError && obstacle.fault === 'unsupported'
    if (!isLesser || !this.obstacle) this.obstacle = obstacle
    if (!(obstacle instanceof LaneError)) this.#reason = 'cost_ceiling'
  }

  /** `servedAt` is when the route last served anybody. */
  fail(route: Route, failed: Failed, now: number, servedAt: number): void {
    const { fault, waitMs = 0 } = failed.failure
    this.#from = route
    this.#reason = fault
    // A 429 is seldom the request's own doing. One that it gets again and again may be, and must not block the line.
    this.isOwedTurn = fault === 'throttled' && ++this.#throttles <= FREE_THROTTLES
    // The lane does not rest for a stray 429, so the request does.
    if (this.isOwedTurn)
      this.notBefore.set(route.key, now + Math.min(Math.max(waitMs, LEAST_REST_MS), LONGEST_STRAY_WAIT_MS))
    if (this.isOwedTurn || needsUser(fault)) return

    const { at = now, tries = 0, own = 0 } = this.#failures.get(route.key) ?? {}
    const record = { at: now, tries: tries + 1, own: own + Number(servedAt > at) }
    this.#failures.set(route.key, record)
    const restMs = fault === 'throttled' ? backoffMs(tries, 2000, 60_000) : backoffMs(tries, 200, 5000)
    this.notBefore.set(route.key, now + restMs)
    if (isRequestsOwn(fault) || record.own >= MAX_OWN_FAILURES) {
      this.giveUp(
        (other) => other === route,
        new LaneError(route, failed, mayBeOwn(failed) && !isBusy(failed)),
      )
    }
  }

  /** Whether this failure would take a lane out, or keep it out, on the word of a request that may itself be the trouble. */
  isInDoubt({ route, isProbe }: Ticket, failed: Failed): boolean {
    return mayBeOwn(failed) && (isProbe || (this.#failures.get(route.key)?.tries ?? 0) + 1 >= STRIKES_TO_OUT)
  }
}

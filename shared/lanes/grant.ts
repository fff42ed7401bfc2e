import type { Route } from '../config/routes.ts'
import { type Board, DEAD_AFTER_MS, HEARTBEAT_MS, loadsOn, routeOf } from './board.ts'
import {
  budgetOpensAt,
  exceedsLimit,
  isDayCapMet,
  rampOpensAt,
  type Size,
  type Ticket,
  takeTicket,
} from './budget.ts'
import { current, isOutForLong, type Trouble } from './trouble.ts'

export interface Waiter {
  /** The routes that it may take, best first. */
  routes: readonly Route[]
  size: Size
  arrivedAt: number
  /** Since when its dispatch has waited for a turn. Lower goes first, and chat has 0. */
  turn: number
  /** Routes on which it has failed, by key, and when it may try each again. */
  notBefore: ReadonlyMap<string, number>
  /** Somebody is waiting for the answer, and may have mended what was wrong a moment ago. */
  isAttended: boolean
}

export interface Outage {
  route: Route
  trouble: Trouble
}

export type Answer =
  | { kind: 'go'; ticket: Ticket; passedOver: Trouble['fault'] | 'no_budget' | undefined }
  | { kind: 'exhausted'; outages: Outage[] }

export interface Pass {
  now: number
  patienceMs: number
  instance: string
  /** This instance's requests under way, by lane. */
  inFlight: ReadonlyMap<string, number>
}

/** What another instance frees is not announced, so it is looked for this often. */
const LOOK_AGAIN_MS = 50
/** Instances take strict turns only when one has waited this much longer, so that a fast lane needs no hand-over. */
const TURN_SLACK_MS = 250
const RAMP_PATIENCE_MS = 500
const ATTENDED_PROBE_AFTER_MS = 1000

/**
 * Gives each waiter, in order, the first of its routes that has room. `wakeAt` is when there may be room for the rest,
 * and `claims` has the routes that they wait for.
 */
export function grant<W extends Waiter>(board: Board, waiters: Iterable<W>, given: Pass) {
  const { now, patienceMs } = given
  const inFlight = new Map(given.inFlight)
  const pass = { ...given, inFlight }
  const answers = new Map<W, Answer>()
  // A route is kept for the first who waits for it, or small requests would starve a large one.
  const claims: Record<string, number> = {}
  let wakeAt = Number.POSITIVE_INFINITY

  for (const waiter of waiters) {
    const fitting = waiter.routes.filter((route) => !exceedsLimit(board, route, waiter.size))
    // The size is a guess, so the providers decide when it seems to fit nowhere that is of use.
    const routes =
      fitting.length === 0 || findOutages(board, fitting, now, patienceMs) ? waiter.routes : fitting
    const isLastResort = findOutages(board, routes, now, patienceMs) !== undefined
    const wanted: Route[] = []
    let route: Route | undefined
    for (const each of routes) {
      const notBefore = waiter.notBefore.get(each.key) ?? 0
      if (notBefore <= now && each.key in claims && !isLastResort) continue
      const freeAt = notBefore > now ? notBefore : opensAt(board, each, waiter, isLastResort, pass)
      const at = Math.max(freeAt, rampOpensAt(routeOf(board, each), now))
      if (at <= now) {
        route = each
        break
      }
      wakeAt = Math.min(wakeAt, at)
      if (freeAt > now && notBefore <= now) wanted.push(each)
      // Our own caution is no reason to leave a lane that may well be the cheaper one.
      if (freeAt <= now && now - waiter.arrivedAt < RAMP_PATIENCE_MS) break
    }

    const outages = route ? undefined : findOutages(board, waiter.routes, now, patienceMs)
    if (!route && !isLastResort && findOutages(board, routes, now, patienceMs)) {
      wakeAt = Math.min(wakeAt, now + 1)
    }
    if (route) {
      const [first = route] = waiter.routes
      const fault = routes.includes(first) ? current(routeOf(board, first).trouble, now)?.fault : 'too_large'
      const ticket = takeTicket(board, route, waiter.size, now)
      answers.set(waiter, {
        kind: 'go',
        ticket,
        passedOver: first === route ? undefined : (fault ?? 'no_budget'),
      })
      inFlight.set(route.lane.name, (inFlight.get(route.lane.name) ?? 0) + 1)
    } else if (outages?.every(({ trouble }) => isBeyondHope(trouble, waiter, now))) {
      answers.set(waiter, { kind: 'exhausted', outages })
    } else for (const { key } of wanted) claims[key] ??= waiter.turn
  }
  return { answers, wakeAt, claims, inFlight }
}

function opensAt(board: Board, route: Route, waiter: Waiter, isLastResort: boolean, pass: Pass): number {
  const { now, patienceMs, instance } = pass
  const { name, limits } = route.lane
  const budgetAt = budgetOpensAt(board, route, waiter.size, now)
  if (budgetAt - now > patienceMs) takeOut(board, route, budgetAt, now)
  const trouble = current(routeOf(board, route).trouble, now)
  const at = Math.max(budgetAt, trouble ? troubleEndsAt(trouble, waiter, isLastResort) : 0)
  if (at > now) return at

  const loads = loadsOn(board, name, now - DEAD_AFTER_MS, instance)
  const busy = loads.reduce((total, load) => total + load.inFlight, pass.inFlight.get(name) ?? 0)
  const isOthersTurn = Object.entries(board.instances).some(
    ([id, { seenAt, claims }]) =>
      id !== instance &&
      seenAt > now - 1.5 * HEARTBEAT_MS &&
      (claims[route.key] ?? now) < waiter.turn - TURN_SLACK_MS,
  )
  const isFull = limits?.concurrency !== undefined && busy >= limits.concurrency
  return isOthersTurn || isFull || (trouble?.probingUntil ?? 0) > now ? now + LOOK_AGAIN_MS : now
}

/** Each route's trouble, if they are all out for long. */
export function findOutages(board: Board, routes: readonly Route[], now: number, patienceMs: number) {
  const outages = routes.flatMap((route): Outage[] => {
    const trouble = current(board.routes[route.key]?.trouble, now)
    return isOutForLong(trouble, patienceMs) ? [{ route, trouble }] : []
  })
  return outages.length > 0 && outages.length === routes.length ? outages : undefined
}

function troubleEndsAt(trouble: Trouble, waiter: Waiter, isLastResort: boolean): number {
  const mayAskEarly =
    isLastResort && waiter.isAttended && !trouble.isStated && trouble.lastAt < waiter.arrivedAt
  return Math.min(trouble.until, mayAskEarly ? trouble.lastAt + ATTENDED_PROBE_AFTER_MS : trouble.until)
}

/** No probe is under way or about to be. */
const isBeyondHope = (trouble: Trouble, waiter: Waiter, now: number): boolean =>
  trouble.probingUntil <= now && troubleEndsAt(trouble, waiter, true) > now + ATTENDED_PROBE_AFTER_MS

/** A budget that is spent for long is recorded as trouble, which is all that admission looks at. */
function takeOut(board: Board, route: Route, until: number, now: number): void {
  const state = routeOf(board, route)
  const earlier = current(state.trouble, now)
  if (earlier?.isOut && earlier.until >= until - 1) return
  const message = isDayCapMet(board, route.lane, now)
    ? 'has met its limits.requestsPerDay'
    : 'has used its budget for now'
  state.trouble = {
    ...{ fault: 'throttled', message, since: now, lastAt: now, until, strikes: 0, probingUntil: 0 },
    ...{ isStated: true, isOut: true, isMidReply: false, isModelsOwn: false },
  }
}

import type { Route } from '../config/routes.ts'
import type { Lane } from '../config/schema.ts'
import { nextMidnight, utcDate } from '../units/calendar.ts'
import { type Amounts, type Board, type LaneState, laneOf, type RouteState, routeOf } from './board.ts'
import { gaugeOpensAt, spend } from './gauge.ts'
import { isForgotten, keepPace, measuredPerMs } from './pace.ts'
import { AFTER_STRAY_MS } from './strays.ts'
import { add, MINUTE_MS, sum, whenAtMost } from './tally.ts'
import { current } from './trouble.ts'

/** A request, as far as budgets care. */
export interface Size {
  /** A guess, from its length. */
  inputTokens: number
  maxOutputTokens: number
}

/** Leave to send one request on one route, now. */
export interface Ticket {
  route: Route
  size: Size
  at: number
  tokens: number
  /** The route's totals, this request included. */
  total: Amounts
  isProbe: boolean
  /** The tightest known limit on requests, if there is one. */
  budgetPerMinute: number | undefined
}

/** A 429 comes back within about this long. */
const PROVEN_AFTER_MS = 250
const FIRST_BURST = 8
/** A probe that takes longer than this is no reason to hold the next one back. */
const PROBE_MS = 30_000

/** What a request will count as under a limit on tokens. */
export function tokensOf(state: RouteState, route: Route, size: Size): number {
  const most = Math.min(size.maxOutputTokens, route.model.maxOutputTokens)
  const countsMax = route.model.dialect?.countsMaxTokens || state.countsMaxTokens
  return Math.max(1, Math.ceil(size.inputTokens + (countsMax ? most : (state.extraTokens ?? most))))
}

/** Whether the request is more than the model's context, or than some limit allows even to an idle lane. */
export function exceedsLimit(board: Board, route: Route, size: Size): boolean {
  const state = routeOf(board, route)
  // Until a route has served something, the doubt is in its favour, or it might never get the chance.
  const tokens = tokensOf({ ...state, extraTokens: state.extraTokens ?? 0 }, route, size)
  const { contextTokens, maxOutputTokens } = route.model
  return (
    size.inputTokens + Math.min(size.maxOutputTokens, maxOutputTokens) > contextTokens ||
    tokens > (route.lane.limits?.tokensPerMinute ?? tokens) ||
    state.gauges.some(({ unit, limit }) => unit === 'tokens' && tokens > limit)
  )
}

export const sentToday = ({ day }: LaneState, now: number): number =>
  day.date === utcDate(now) ? day.requests : 0

export const isDayCapMet = (board: Board, { name, limits }: Lane, now: number): boolean =>
  limits?.requestsPerDay !== undefined && sentToday(laneOf(board, name), now) >= limits.requestsPerDay

/** When every cap and every learnt limit of the route has room for the request. That may be in the past. */
export function budgetOpensAt(board: Board, route: Route, size: Size, now: number): number {
  const [lane, state] = [laneOf(board, route.lane.name), routeOf(board, route)]
  const { requestsPerMinute, tokensPerMinute } = route.lane.limits ?? {}
  const amounts = { requests: 1, tokens: tokensOf(state, route, size) }
  return Math.max(
    requestsPerMinute ? whenAtMost(lane.requests, requestsPerMinute - 1, MINUTE_MS) : 0,
    tokensPerMinute ? whenAtMost(lane.tokens, Math.max(0, tokensPerMinute - amounts.tokens), MINUTE_MS) : 0,
    isDayCapMet(board, route.lane, now) ? nextMidnight(now) : 0,
    ...state.gauges.map((gauge) => gaugeOpensAt(gauge, amounts[gauge.unit])),
    state.pace?.nextAt ?? 0,
  )
}

/** While nothing is known of a limit, a burst grows by quarters, so that finding the limit costs few 429s. */
export function rampOpensAt(
  { gauges, pace, unproven, recent, stray, total }: RouteState,
  now: number,
): number {
  if (now < stray.at + AFTER_STRAY_MS && total.requests > stray.request) return stray.at + AFTER_STRAY_MS
  if (pace || gauges.length > 0 || unproven.requests < FIRST_BURST) return 0
  const proven = sum(recent, now - MINUTE_MS) - unproven.requests
  return unproven.requests < proven / 4 ? 0 : unproven.since + PROVEN_AFTER_MS
}

export function takeTicket(board: Board, route: Route, size: Size, now: number): Ticket {
  const [lane, state] = [laneOf(board, route.lane.name), routeOf(board, route)]
  const amounts = { requests: 1, tokens: tokensOf(state, route, size) }
  add(lane.requests, now, 1, MINUTE_MS)
  add(lane.tokens, now, amounts.tokens, MINUTE_MS)
  lane.day = { date: utcDate(now), requests: sentToday(lane, now) + 1 }

  add(state.recent, now, 1, MINUTE_MS)
  state.total = { requests: state.total.requests + 1, tokens: state.total.tokens + amounts.tokens }
  for (const gauge of state.gauges) spend(gauge, now, amounts[gauge.unit], now)
  if (state.pace && isForgotten(state.pace, now)) state.pace = null
  if (state.pace) keepPace(state.pace, now)
  if (now >= state.unproven.since + PROVEN_AFTER_MS) state.unproven = { since: now, requests: 0 }
  state.unproven.requests += 1

  const trouble = current(state.trouble, now)
  if (trouble?.isOut) trouble.probingUntil = now + PROBE_MS
  return {
    route,
    size,
    at: now,
    tokens: amounts.tokens,
    total: state.total,
    isProbe: trouble?.isOut === true,
    budgetPerMinute: budgetPerMinuteOf(state, route),
  }
}

/** A day's allowance is left out, since it may all be used within the hour. */
function budgetPerMinuteOf({ gauges, pace }: RouteState, { lane }: Route): number | undefined {
  const reported = gauges.flatMap(({ unit, limit, windowMs, bucket }) => {
    const perMs = bucket?.refillPerMs ?? limit / windowMs
    return unit === 'requests' && limit / perMs < 10 * MINUTE_MS ? perMs * MINUTE_MS : []
  })
  const known = [
    ...reported,
    lane.limits?.requestsPerMinute ?? [],
    pace ? measuredPerMs(pace) * MINUTE_MS : [],
  ].flat()
  return known.length > 0 ? Math.min(...known) : undefined
}

import { routesOn } from '../../shared/config/routes.ts'
import { type Board, laneOf, type RouteState, routeOf } from '../../shared/lanes/board.ts'
import type { Ticket } from '../../shared/lanes/budget.ts'
import { newGauge, type Reading, readGauge, spend, takeMoreCare } from '../../shared/lanes/gauge.ts'
import { isInVain, slowDown, uncount } from '../../shared/lanes/pace.ts'
import { afterAcceptance, FIRST_TOLERANCE, LONGEST_STRAY_WAIT_MS } from '../../shared/lanes/strays.ts'
import { add, MINUTE_MS, sum } from '../../shared/lanes/tally.ts'
import {
  current,
  isNews,
  type LaneFailure,
  type Moment,
  prolong,
  strike,
} from '../../shared/lanes/trouble.ts'

/** What became of a ticket. Each gets `accepted` at most once, and then exactly one of the others. */
export type Observation =
  | { kind: 'accepted'; readings: Reading[] }
  | { kind: 'served'; tokens: number | undefined }
  | { kind: 'failed'; failure: LaneFailure; readings: Reading[] }
  /** It ended in a way that says nothing about the lane. */
  | { kind: 'dropped' }
  | { kind: 'unused' }

/** With fewer requests than this between two 429s, the headers do not tell the whole story. */
const RARE_AFTER_REQUESTS = 30
const QUIET_REQUESTS = 8
const MAX_GAUGES = 8

export function learn(board: Board, ticket: Ticket, report: Observation, moment: Moment): void {
  const { now } = moment
  const state = routeOf(board, ticket.route)
  const trouble = current(state.trouble, now)
  const isBack = report.kind === 'served' || (report.kind === 'accepted' && !trouble?.isMidReply)
  if (isBack && isNews(trouble, ticket.at)) state.trouble = null
  // Requests that were under way may have cost less than was counted. If not, the next one finds that out.
  if (trouble?.strikes === 0 && report.kind !== 'failed') state.trouble = null
  if (trouble && ticket.isProbe && report.kind !== 'accepted') trouble.probingUntil = 0

  if (report.kind === 'accepted') {
    if (ticket.at >= state.unproven.since) state.unproven.requests -= 1
    if (!state.pace && state.tolerance !== null) state.tolerance = afterAcceptance(state.tolerance)
    addGauges(state, ticket, report.readings, now)
    readGauges(state, ticket, report.readings, now)
    // A limit that successes no longer mention has been lifted.
    state.gauges = state.gauges.filter(({ lastReadAt }) => now - lastReadAt < MINUTE_MS)
  } else if (report.kind === 'served') {
    if (report.tokens !== undefined) correctTokens(board, ticket, report.tokens)
    for (const { key } of routesOn(ticket.route.lane)) {
      const other = board.routes[key]?.trouble
      if (other && key !== ticket.route.key && ticket.at > other.since) other.isModelsOwn = true
    }
  } else if (report.kind === 'failed') {
    if (report.failure.fault === 'throttled') throttle(state, ticket, report, moment)
    else if (isNews(trouble, ticket.at)) state.trouble = strike(trouble, report.failure, moment)
  } else if (report.kind === 'unused') {
    const lane = laneOf(board, ticket.route.lane.name)
    add(lane.requests, ticket.at, -1, MINUTE_MS)
    add(lane.tokens, ticket.at, -ticket.tokens, MINUTE_MS)
    lane.day.requests = Math.max(0, lane.day.requests - 1)
    if (ticket.at >= state.unproven.since) state.unproven.requests -= 1
    refund(state, ticket, now)
    if (state.pace) state.pace.nextAt = Math.min(state.pace.nextAt, now)
  }
}

const amountOf = (ticket: Ticket, { unit }: Pick<Reading, 'unit'>) => (unit === 'tokens' ? ticket.tokens : 1)

/** Only a success makes a gauge. Headers that come with 429s alone cannot be followed between them. */
function addGauges(state: RouteState, ticket: Ticket, readings: Reading[], now: number): void {
  for (const reading of readings) {
    if (state.gauges.length >= MAX_GAUGES || state.gauges.some(({ name }) => name === reading.name)) continue
    const gauge = newGauge(reading, now)
    const sentSince = state.total[reading.unit] - ticket.total[reading.unit]
    spend(gauge, ticket.at, amountOf(ticket, reading) + Math.max(0, sentSince), now)
    state.gauges.push(gauge)
  }
}

function readGauges(state: RouteState, ticket: Ticket, readings: Reading[], now: number): void {
  for (const reading of readings) {
    const gauge = state.gauges.find(({ name }) => name === reading.name)
    const sentSince = Math.max(0, state.total[reading.unit] - ticket.total[reading.unit])
    if (gauge) readGauge(gauge, reading, { at: ticket.at, amount: amountOf(ticket, reading), sentSince }, now)
  }
}

function refund(state: RouteState, ticket: Ticket, now: number): void {
  add(state.recent, ticket.at, -1, MINUTE_MS)
  for (const gauge of state.gauges) spend(gauge, ticket.at, -amountOf(ticket, gauge), now)
  if (state.pace) uncount(state.pace, ticket.at)
}

function correctTokens(board: Board, ticket: Ticket, tokens: number): void {
  const state = routeOf(board, ticket.route)
  const extra = tokens - ticket.size.inputTokens
  state.extraTokens = Math.round(0.8 * (state.extraTokens ?? extra) + 0.2 * extra)
  add(laneOf(board, ticket.route.lane.name).tokens, ticket.at, tokens - ticket.tokens, MINUTE_MS)
}

function throttle(
  state: RouteState,
  ticket: Ticket,
  { failure, readings }: { failure: LaneFailure; readings: Reading[] },
  moment: Moment,
): void {
  const { now } = moment
  refund(state, ticket, now)
  readGauges(state, ticket, readings, now)
  const earlier = current(state.trouble, now)
  if (earlier && !isNews(earlier, ticket.at)) {
    prolong(earlier, failure, moment)
    return
  }

  const spent = findSpent(state, ticket, readings)
  const mayBeStray = !spent && !earlier?.isOut && (failure.waitMs ?? 0) <= LONGEST_STRAY_WAIT_MS
  if (mayBeStray && !earlier && state.pace && isInVain(state.pace)) {
    Object.assign(state, { pace: null, tolerance: null })
    return
  }
  const tolerance = state.tolerance ?? FIRST_TOLERANCE
  if (mayBeStray && !state.pace && tolerance >= 1) {
    Object.assign(state, { tolerance: tolerance - 1, stray: { at: now, request: state.total.requests } })
    return
  }

  const gauge = state.gauges.find(({ name }) => name === spent?.name)
  // A gauge knows when one request fits again. The header may only say when everything does.
  const waitMs = failure.waitMs ?? (gauge ? 0 : spent?.resetMs)
  const trouble = strike(earlier, { ...failure, waitMs }, moment)
  state.trouble = trouble

  const isRare = !state.throttled || state.total.requests - state.throttled.request >= RARE_AFTER_REQUESTS
  // One 429 on a quiet lane is a provider's hiccup, and what was sent before it measures only the demand.
  const isHiccup =
    now - (state.throttled?.at ?? 0) > 3 * MINUTE_MS && sum(state.recent, now - MINUTE_MS) < QUIET_REQUESTS
  state.throttled = { at: now, request: state.total.requests }
  if (gauge && !isRare) gauge.bucket = null
  const isGaugeEnough = gauge !== undefined && (takeMoreCare(gauge, ticket.at) || isRare)
  // A daily allowance that has run out says nothing about the rate at which it may be used.
  if (isHiccup || trouble.until - trouble.since > 3 * MINUTE_MS) state.pace = null
  else if (state.pace || !isGaugeEnough) state.pace = slowDown(state.pace, state.recent, now, trouble.until)
}

/** The limit that explains a 429. If no error in our guess could, the provider counts the whole output limit. */
function findSpent(state: RouteState, ticket: Ticket, readings: Reading[]): Reading | undefined {
  const spent = readings.find((reading) => reading.remaining < amountOf(ticket, reading))
  if (spent) return spent
  const { inputTokens, maxOutputTokens } = ticket.size
  const most = inputTokens + Math.min(maxOutputTokens, ticket.route.model.maxOutputTokens)
  const short = readings.find(({ unit, remaining }) => unit === 'tokens' && remaining < most)
  state.countsMaxTokens ||= (short?.remaining ?? 0) > 1.5 * ticket.tokens
  return short
}

import { type Route, routesOn } from '../config/routes.ts'
import type { Lane } from '../config/schema.ts'
import type { LaneBudget, LaneView } from '../contracts/lanes.ts'
import { nextMidnight } from '../units/calendar.ts'
import { type Board, DEAD_AFTER_MS, laneOf, loadsOn, routeOf } from './board.ts'
import { budgetOpensAt, sentToday } from './budget.ts'
import { type Gauge, usedOf } from './gauge.ts'
import type { Outage } from './grant.ts'
import { isForgotten, measuredPerMs } from './pace.ts'
import { MINUTE_MS, sum, type Tally } from './tally.ts'
import { current, type Trouble } from './trouble.ts'

const iso = (time: number) => new Date(time).toISOString()
const SMALLEST = { inputTokens: 1, maxOutputTokens: 1 }
const BEST_FIRST = ['ready', 'throttled', 'probing', 'out'] as const

function adviceFor({ lane, name }: Route, { fault, isStated, until }: Trouble): string {
  if (fault === 'model_gone') {
    return `The model "${name}" is gone from this lane, or its id, baseUrl or wires are wrong. In oxfleet.yaml, change "model" or add "fallbackModels".`
  }
  if (fault === 'bad_key') {
    return lane.apiKeyEnv ? `Check the key in ${lane.apiKeyEnv}.` : 'Give it an apiKeyEnv.'
  }
  if (fault === 'out_of_credit') return 'Add credit to its account.'
  return isStated ? `It resets at ${iso(until).replace(/\.\d+/, '')}.` : ''
}

function describeTrouble(route: Route, trouble: Trouble): string {
  const said = trouble.message.replace(/[^.!?…]$/, '$&.')
  return `The lane "${route.lane.name}" ${said} ${adviceFor(route, trouble)}`.trimEnd()
}

export const describeOutages = (outages: readonly Outage[]): string =>
  [
    'No lane can serve the model now.',
    ...outages.map(({ route, trouble }) => describeTrouble(route, trouble)),
  ].join(' ')

/** A limit passes with time. After any other fault, only a success shows that the lane is back. */
function findShown(trouble: Trouble | null, now: number): Trouble | undefined {
  const stands = trouble?.isOut && (trouble.fault === 'model_gone' || isWholeLanes(trouble))
  const isOver = trouble?.fault === 'throttled' && trouble.until <= now && trouble.probingUntil <= now
  return stands ? trouble : isOver ? undefined : current(trouble, now)
}

const isWholeLanes = ({ fault, isModelsOwn }: Trouble): boolean =>
  !isModelsOwn && fault !== 'throttled' && fault !== 'model_gone'

export function describeLane(board: Board, lane: Lane, now: number): Omit<LaneView, 'usage'> {
  const loads = loadsOn(board, lane.name, now - DEAD_AFTER_MS)
  const inFlight = loads.reduce((total, load) => total + load.inFlight, 0)
  const waiting = loads.reduce((total, load) => total + load.waiting, 0)
  const routes = routesOn(lane).map((route) => {
    const trouble = findShown(routeOf(board, route).trouble, now)
    const opensAt = Math.max(trouble?.until ?? 0, budgetOpensAt(board, route, SMALLEST, now))
    const isShort = opensAt > now || waiting > 0
    const state = trouble?.isOut
      ? trouble.probingUntil > now
        ? 'probing'
        : 'out'
      : isShort
        ? 'throttled'
        : 'ready'
    return { route, trouble: trouble?.isOut || opensAt > now ? trouble : undefined, opensAt, state } as const
  })
  // A model that nobody has asked for is no sign that its lane works.
  const failing = routes.filter(({ trouble }) => trouble?.isOut && isWholeLanes(trouble))
  const telling = failing.length > 0 ? failing : routes
  const budgets = [
    ...describeCaps(board, lane, inFlight, now),
    ...routes.flatMap(({ route }) => describeLearnt(board, route, now)),
  ]
  const opensAt = Math.min(...telling.map(({ opensAt }) => opensAt))
  return {
    name: lane.name,
    models: Object.keys(lane.models),
    state: BEST_FIRST.find((state) => telling.some((route) => route.state === state)) ?? 'ready',
    problems: routes.flatMap(({ route, trouble }) => {
      if (!trouble) return []
      const { fault, since, until } = trouble
      return {
        model: route.name,
        fault,
        message: describeTrouble(route, trouble),
        since: iso(since),
        retryAt: iso(until),
      }
    }),
    budgets,
    nextResetAt:
      opensAt > now ? iso(opensAt) : (budgets.flatMap(({ resetAt }) => resetAt ?? []).sort()[0] ?? null),
    inFlight,
    waiting,
    lastMinute: { requests: sum(laneOf(board, lane.name).requests, now - MINUTE_MS) },
  }
}

function describeCaps(
  board: Board,
  { name, limits = {} }: Lane,
  inFlight: number,
  now: number,
): LaneBudget[] {
  const state = laneOf(board, name)
  const perMinute = (sent: Tally) =>
    [60, sum(sent, now - MINUTE_MS), (sent.at(-1)?.[0] ?? 0) + MINUTE_MS] as const
  const caps = [
    ['requests', limits.requestsPerMinute, ...perMinute(state.requests)],
    ['tokens', limits.tokensPerMinute, ...perMinute(state.tokens)],
    ['requests', limits.requestsPerDay, 86_400, sentToday(state, now), nextMidnight(now)],
    ['concurrency', limits.concurrency, null, inFlight, 0],
  ] as const
  return caps.flatMap(([unit, limit, windowSeconds, used, resetAt]) => {
    if (limit === undefined) return []
    const left = { remaining: Math.max(0, limit - used), resetAt: resetAt > now ? iso(resetAt) : null }
    return { model: null, unit, limit, windowSeconds, source: 'config', estimated: false, ...left }
  })
}

function describeLearnt(board: Board, route: Route, now: number): LaneBudget[] {
  const { gauges, pace } = routeOf(board, route)
  const reported = gauges.map((gauge) => ({ model: route.name, ...describeGauge(gauge, now) }))
  if (!pace || isForgotten(pace, now)) return reported
  const limit = Math.round(measuredPerMs(pace) * MINUTE_MS)
  const unknown = { remaining: null, resetAt: null, estimated: true }
  return [
    ...reported,
    { model: route.name, unit: 'requests', limit, windowSeconds: 60, source: 'throttling', ...unknown },
  ]
}

function describeGauge(gauge: Gauge, now: number): Omit<LaneBudget, 'model'> {
  const { unit, limit, bucket, windowMs, isWindowKnown, sent } = gauge
  const used = usedOf(gauge, now)
  const spanMs = bucket && !isWindowKnown ? limit / bucket.refillPerMs : windowMs
  const resetAt = bucket ? now + used / bucket.refillPerMs : (sent.at(-1)?.[0] ?? 0) + windowMs
  return {
    unit,
    limit,
    windowSeconds: Number((spanMs / 1000).toPrecision(isWindowKnown ? 9 : 2)),
    remaining: Math.max(0, Math.floor(limit - used)),
    source: 'headers',
    estimated: !isWindowKnown,
    resetAt:
      used > 0 ? iso(Math.min(resetAt, !bucket && gauge.resetAt > now ? gauge.resetAt : resetAt)) : null,
  }
}

import { z } from 'zod'
import type { Route } from '../config/routes.ts'
import { gauge } from './gauge.ts'
import { pace } from './pace.ts'
import { tally } from './tally.ts'
import { trouble } from './trouble.ts'

const amounts = z.object({ requests: z.number(), tokens: z.number() })
export type Amounts = z.infer<typeof amounts>

/** What a lane's configured caps are counted against. */
const laneState = z.object({
  requests: tally,
  tokens: tally,
  day: z.object({ date: z.string(), requests: z.number() }),
})
export type LaneState = z.infer<typeof laneState>

/** What has been learnt about one model on one lane. Providers limit, break and withdraw each model by itself. */
const routeState = z.object({
  total: amounts,
  /** The requests that were not throttled. */
  recent: tally,
  gauges: z.array(gauge),
  pace: pace.nullable(),
  trouble: trouble.nullable(),
  /** The last 429, and `total.requests` at that time. */
  throttled: z.object({ at: z.number(), request: z.number() }).nullable(),
  /** How many more 429s would be taken for strays. Null until the first. */
  tolerance: z.number().nullable(),
  stray: z.object({ at: z.number(), request: z.number() }),
  /** Requests so new that a 429 for them could still be on its way. */
  unproven: z.object({ since: z.number(), requests: z.number() }),
  /** What a request has lately used beyond the guess at its prompt. */
  extraTokens: z.number().nullable(),
  countsMaxTokens: z.boolean(),
})
export type RouteState = z.infer<typeof routeState>

/** What one API instance is doing on one lane. */
const load = z.object({
  inFlight: z.number(),
  waiting: z.number(),
  /** Since when some request has always been waiting. */
  queuedSince: z.number().nullable(),
})
export type Load = z.infer<typeof load>

const instance = z.object({
  seenAt: z.number(),
  loads: z.record(z.string(), load),
  /** For each route, the `turn` of the first request that waits for it. */
  claims: z.record(z.string(), z.number()),
})

/** All that API instances share about the lanes. The rules in this folder change it in place. */
export const board = z.object({
  lanes: z.record(z.string(), laneState),
  routes: z.record(z.string(), routeState),
  instances: z.record(z.string(), instance),
})
export type Board = z.infer<typeof board>

export const emptyBoard = (): Board => ({ lanes: {}, routes: {}, instances: {} })

/** Each instance renews its entry this often, and one that misses a few is taken for dead. */
export const HEARTBEAT_MS = 1000
export const DEAD_AFTER_MS = 5 * HEARTBEAT_MS

/** A lane may be called "constructor". */
export const laneKey = (name: string): string => `lane ${name}`

export function laneOf(board: Board, name: string): LaneState {
  const state = board.lanes[laneKey(name)] ?? { requests: [], tokens: [], day: { date: '', requests: 0 } }
  board.lanes[laneKey(name)] = state
  return state
}

export function routeOf(board: Board, { key }: Route): RouteState {
  const state = board.routes[key] ?? {
    total: { requests: 0, tokens: 0 },
    recent: [],
    gauges: [],
    pace: null,
    trouble: null,
    throttled: null,
    tolerance: null,
    stray: { at: 0, request: 0 },
    unproven: { since: 0, requests: 0 },
    extraTokens: null,
    countsMaxTokens: false,
  }
  board.routes[key] = state
  return state
}

/** The load of each instance that has been heard from after `seenAfter`. */
export function loadsOn(board: Board, lane: string, seenAfter: number, except?: string): Load[] {
  return Object.entries(board.instances).flatMap(([id, { seenAt, loads }]) =>
    id === except || seenAt <= seenAfter ? [] : (loads[laneKey(lane)] ?? []),
  )
}

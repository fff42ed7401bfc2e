import type { Route } from '../config/routes.ts'
import { utcDate } from '../units/calendar.ts'
import { type Board, laneOf, routeOf } from './board.ts'
import { sentToday } from './budget.ts'
import type { Trouble } from './trouble.ts'

/** What outlasts Redis of each route that is out, by its key. `settings` is a digest of its lane's key, address and caps. */
export type KeptOutages = Record<string, { trouble: Trouble; settings: string }>

/** Each configured route, with the digest of its lane's settings. */
export type Settings = ReadonlyMap<Route, string>

export const listKept = (board: Board, settings: Settings): KeptOutages =>
  Object.fromEntries(
    [...settings].flatMap(([{ key }, settings]) => {
      const trouble = board.routes[key]?.trouble
      return trouble?.isOut ? [[key, { trouble: { ...trouble, probingUntil: 0 }, settings }]] : []
    }),
  )

/**
 * What was wrong may have been mended before a start, so each lane that is out gets a probe. Only a reset that its
 * provider has stated stands, while the lane's settings do.
 */
export function reopen(board: Board, settings: Settings, kept: KeptOutages, now: number): void {
  for (const [route, digest] of settings) {
    const [state, before] = [routeOf(board, route), kept[route.key]]
    if (before && state.total.requests === 0) state.trouble ??= { ...before.trouble }
    const { trouble } = state
    if (trouble?.isOut && !(trouble.isStated && before?.settings === digest)) {
      trouble.until = Math.min(trouble.until, now)
    }
  }
}

/** `count` is the ledger's number of a lane's requests today, which Redis may have lost. */
export function recount(board: Board, name: string, count: number, now: number): void {
  const lane = laneOf(board, name)
  lane.day = { date: utcDate(now), requests: Math.max(count, sentToday(lane, now)) }
}

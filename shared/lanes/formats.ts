import { type Route, speakingWell } from '../config/routes.ts'
import type { WireName } from '../contracts/wires.ts'
import type { Board } from './board.ts'
import { findOutages, type Outage } from './grant.ts'

/** One format in which OpenCode can be given a model. */
export interface Format {
  wire: WireName
  routes: Route[]
  /** Set when they are all out. */
  outages: Outage[] | undefined
  /** Whether the model itself can be had in it now, and not only a fallback. */
  hasModel: boolean
}

export interface Outlook {
  board: Board
  now: number
  patienceMs: number
}

export const preferredWires = (routes: readonly Route[]): WireName[] => [
  ...new Set(routes.flatMap(({ model }) => model.wires.slice(0, 1))),
]

/** The formats of a model's routes, in the order of their lanes. */
export function listFormats(
  all: readonly Route[],
  model: string,
  { board, now, patienceMs }: Outlook,
): Format[] {
  const isOwn = ({ name }: Route) => name === model
  const isUp = (route: Route) => !findOutages(board, [route], now, patienceMs)
  const isModelUp = all.some((route) => isOwn(route) && isUp(route))
  return preferredWires(all).map((wire) => {
    const spoken = speakingWell(all, wire)
    const own = spoken.filter(isOwn)
    const hasModel = own.some(isUp)
    // A fallback does not stand in for a model that is to be had in another format.
    const routes = isModelUp && !hasModel && own.length > 0 ? own : spoken
    return { wire, routes, outages: findOutages(board, routes, now, patienceMs), hasModel }
  })
}

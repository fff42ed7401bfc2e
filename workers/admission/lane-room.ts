import type { AdmissionSnapshot, WaitingChild } from '../../db/admission/load-snapshot.ts'
import { findProfile, modelOf } from '../../shared/config/profiles.ts'
import { type Route, routesFor } from '../../shared/config/routes.ts'
import type { Config } from '../../shared/config/schema.ts'
import { type Blocker, blockedBy } from '../../shared/contracts/receipts.ts'
import { type Board, DEAD_AFTER_MS, loadsOn } from '../../shared/lanes/board.ts'
import { describeOutages } from '../../shared/lanes/describe.ts'
import { findOutages, type Outage } from '../../shared/lanes/grant.ts'
import { needsUser } from '../../shared/lanes/trouble.ts'

type Child = Pick<WaitingChild, 'profile' | 'model' | 'lanes' | 'forPeers' | 'stage'>

/** A queue that has not been empty for this long is a standing one. */
const STANDING_AFTER_MS = 2000

interface Prospect {
  routes: Route[]
  outages: Outage[] | undefined
  exhausted: Blocker | undefined
  queued: Blocker | undefined
}

/** What the lanes have to say about starting a child, as one pass of admission starts more. */
export class LaneRoom {
  readonly #board: Board
  readonly #config: Config
  readonly #now: number
  readonly #prospects = new Map<string, Prospect>()
  /** The routes that a running child will probe with its next request. */
  readonly #covered = new Set<string>()
  /** For each route, the fewest leases that a child who could probe it has had. */
  readonly #freshest = new Map<string, number>()

  constructor({ board, leases }: AdmissionSnapshot, config: Config, now: Date) {
    this.#board = board
    this.#config = config
    this.#now = now.getTime()
    for (const lease of leases) this.cover(lease)
  }

  /** Lets a child take its turn at probing, if its lanes are out and nothing else holds it back. */
  offerProber(child: WaitingChild, canStart: () => boolean): void {
    for (const { route } of this.#outagesOf(child) ?? []) {
      const isFresher = child.generation < (this.#freshest.get(route.key) ?? Number.POSITIVE_INFINITY)
      if (isFresher && canStart()) this.#freshest.set(route.key, child.generation)
    }
  }

  /**
   * When a lane that is out is due for its probe, one child is let through to make it. They take turns, since it may
   * be one child's request that fails, and not the lane.
   */
  findExhaustion(child: WaitingChild): Blocker | undefined {
    const outages = this.#outagesOf(child)
    if (!outages) return undefined
    const isDue = outages.some(
      ({ route, trouble }) =>
        trouble.until <= this.#now &&
        !this.#covered.has(route.key) &&
        child.generation === this.#freshest.get(route.key),
    )
    return isDue ? undefined : this.#prospectOf(child).exhausted
  }

  findStandingQueue(child: Child): Blocker | undefined {
    return this.#prospectOf(child).queued
  }

  cover(child: Child & { hasRunBefore: boolean }): void {
    if (!this.#usesModel(child)) return
    for (const { key } of this.#prospectOf(child).routes) this.#covered.add(key)
  }

  #outagesOf(child: WaitingChild): Outage[] | undefined {
    const { outages } = this.#prospectOf(child)
    return outages && this.#usesModel({ ...child, hasRunBefore: child.attempt > 0 }) ? outages : undefined
  }

  /** A command may need no model. One that names lanes, or has been stopped before, is taken to need one. */
  #usesModel({ profile, lanes, hasRunBefore, forPeers, stage }: Child & { hasRunBefore: boolean }): boolean {
    if (forPeers || stage === 'check') return false
    const harness = findProfile(this.#config, profile)?.harness
    return harness !== 'command' || lanes.length > 0 || hasRunBefore
  }

  #prospectOf(child: Child): Prospect {
    const config = this.#config
    const model = modelOf(config, child)
    const key = JSON.stringify([model, child.lanes])
    const known = this.#prospects.get(key)
    if (known) return known
    const routes = routesFor(config, model, child.lanes)
    const outages = findOutages(this.#board, routes, this.#now, config.recovery.laneWaitSeconds * 1000)
    const prospect = {
      routes,
      outages,
      exhausted: outages && exhausted(outages),
      queued: this.#queued(routes),
    }
    this.#prospects.set(key, prospect)
    return prospect
  }

  #queued(routes: Route[]): Blocker | undefined {
    const names = [...new Set(routes.map(({ lane }) => lane.name))]
    const isStanding = (name: string) =>
      loadsOn(this.#board, name, this.#now - DEAD_AFTER_MS).some(
        ({ queuedSince }) => queuedSince !== null && this.#now - queuedSince >= STANDING_AFTER_MS,
      )
    if (names.length === 0 || !names.every(isStanding)) return undefined
    const scope = names.join(', ')
    const message = `Requests are already queueing for every lane that it may use: ${scope}.`
    return blockedBy('capacity_deferred', message, { resource: 'lane_budget', scope })
  }
}

/** No time is given when waiting alone will not help. Such lanes are still probed. */
function exhausted(outages: Outage[]): Blocker {
  const times = outages.flatMap(({ trouble }) => (needsUser(trouble.fault) ? [] : trouble.until))
  return blockedBy('lanes_exhausted', describeOutages(outages), {
    resource: 'lane',
    scope: [...new Set(outages.map(({ route }) => route.lane.name))].join(', '),
    retryAt: times.length > 0 ? new Date(Math.min(...times)).toISOString() : null,
  })
}

import { harnessOf, modelOf } from '../config/profiles.ts'
import { type Route, routesFor, speaking } from '../config/routes.ts'
import type { Config } from '../config/schema.ts'
import { onlyWireOf } from '../contracts/harnesses.ts'
import { type Blocker, blockedBy } from '../contracts/receipts.ts'
import type { WireName } from '../contracts/wires.ts'
import { type Board, DEAD_AFTER_MS, loadsOn } from '../lanes/board.ts'
import { describeOutages } from '../lanes/describe.ts'
import { type Format, listFormats } from '../lanes/formats.ts'
import { findOutages, type Outage } from '../lanes/grant.ts'
import { needsUser } from '../lanes/trouble.ts'
import type { AdmissionSnapshot, WaitingChild } from './snapshot.ts'

type LaneUser = Pick<WaitingChild, 'profile' | 'model' | 'lanes' | 'wire' | 'forPeers' | 'mode'>

/** A queue that has not been empty for this long is a standing one. */
const STANDING_AFTER_MS = 2000

interface Prospect {
  routes: Route[]
  /** Those among which its harness has a choice, if it has one. */
  formats: (Format & { isQueued: boolean })[]
  outages: Outage[] | undefined
  exhausted: Blocker | undefined
  queued: Blocker | undefined
}

/** What the lanes have to say about starting a child, as one pass of admission starts more. */
export class LaneCapacity {
  readonly #board: Board
  readonly #config: Config
  readonly #now: number
  readonly #prospects = new Map<string, Prospect>()
  /** The routes that a running child will probe with its next request. */
  readonly #covered = new Set<string>()
  /** For each route that is out, the lowest generation among the children that could probe it. Those go first. */
  readonly #freshest = new Map<string, number>()
  readonly #leasesIn = new Map<WireName, number>()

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
      (outage) => this.#isDue(outage) && child.generation === this.#freshest.get(outage.route.key),
    )
    return isDue ? undefined : this.#prospectOf(child).exhausted
  }

  findStandingQueue(child: LaneUser): Blocker | undefined {
    return this.#prospectOf(child).queued
  }

  /**
   * A child keeps its format while that has a lane, for the prompt cache. Otherwise it gets the least used of those
   * with room, where the model itself comes before its fallbacks.
   */
  chooseWire(child: WaitingChild): WireName | null {
    const only = onlyWireOf(harnessOf(this.#config, child.profile))
    if (only) return only
    const { formats } = this.#prospectOf(child)
    const up = formats.filter(({ outages }) => !outages)
    const kept = up.find(({ wire }) => wire === child.wire)
    const isWorthKeeping = kept?.hasModel || child.attemptId !== null || !up.some(({ hasModel }) => hasModel)
    if (child.mode === 'validate' || (kept && isWorthKeeping)) return child.wire
    // Nobody else would find out that a format is back. A child with no conversation has the least to lose.
    const due = formats.find(({ outages }) => outages?.some((outage) => this.#isDue(outage)))
    if (due && (up.length === 0 || child.generation === 0)) return due.wire
    const [best] = up.toSorted(
      (a, b) =>
        Number(a.isQueued) - Number(b.isQueued) ||
        Number(b.hasModel) - Number(a.hasModel) ||
        (this.#leasesIn.get(a.wire) ?? 0) - (this.#leasesIn.get(b.wire) ?? 0),
    )
    return best?.wire ?? child.wire
  }

  cover(child: LaneUser & { hasRunBefore: boolean }): void {
    if (!this.#usesModel(child)) return
    const { routes, formats } = this.#prospectOf(child)
    const format = formats.find(({ wire }) => wire === child.wire)
    for (const { key } of format?.routes ?? routes) this.#covered.add(key)
    if (format) this.#leasesIn.set(format.wire, (this.#leasesIn.get(format.wire) ?? 0) + 1)
  }

  #isDue({ route, trouble }: Outage): boolean {
    return trouble.until <= this.#now && !this.#covered.has(route.key)
  }

  #outagesOf(child: WaitingChild): Outage[] | undefined {
    const { outages } = this.#prospectOf(child)
    return outages && this.#usesModel({ ...child, hasRunBefore: child.attempt > 0 }) ? outages : undefined
  }

  /** A command may need no model. One that names lanes, or has been stopped before, is taken to need one. */
  #usesModel({
    profile,
    lanes,
    hasRunBefore,
    forPeers,
    mode,
  }: LaneUser & { hasRunBefore: boolean }): boolean {
    if (forPeers || mode === 'validate') return false
    return harnessOf(this.#config, profile).format !== 'own' || lanes.length > 0 || hasRunBefore
  }

  #prospectOf(child: LaneUser): Prospect {
    const config = this.#config
    const model = modelOf(config, child)
    const harness = harnessOf(config, child.profile)
    const hasChoice = harness.format === 'any'
    const wire = hasChoice ? null : (onlyWireOf(harness) ?? child.wire)
    const key = JSON.stringify([model, child.lanes, hasChoice, wire])
    const known = this.#prospects.get(key)
    if (known) return known
    const outlook = { board: this.#board, now: this.#now, patienceMs: config.recovery.laneWaitSeconds * 1000 }
    const all = routesFor(config, model, child.lanes)
    const routes = wire ? speaking(all, wire) : all
    const formats = hasChoice ? listFormats(all, model, outlook) : []
    const outages = findOutages(this.#board, routes, this.#now, outlook.patienceMs)
    const prospect = {
      routes,
      formats: formats.map((format) => ({ ...format, isQueued: this.#queued(format.routes) !== undefined })),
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

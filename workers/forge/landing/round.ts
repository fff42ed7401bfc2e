import { isDeepStrictEqual } from 'node:util'
import {
  findLanding,
  getQueue,
  type LandingPatch,
  readEntries,
  updateLanding,
  updateQueue,
} from '../../../db/landings/landings.ts'
import { stopChild } from '../../../db/lifecycle/orders.ts'
import type { QueueRow, Train } from '../../../db/schema/index.ts'
import type { Change } from '../../../db/store/change.ts'
import { landingRulesOf, locate } from '../../../shared/config/repositories.ts'
import { hasArrived, OPEN_LANDING_STATES } from '../../../shared/contracts/landing.ts'
import type { Pace } from '../../../shared/landing/next-step.ts'
import type { Run } from '../../jobs/sync-job.ts'
import { openForgeTarget } from './forge-target.ts'
import { openPlainTarget } from './plain-target.ts'
import type { Entry, Stored, Target } from './target.ts'

export const emptyTrain = (tip: string): Train => ({
  ...{ tip, base: tip, cars: [], trials: [] },
  carried: { setup: [], validate: [] },
})

/** One run's copy of a queue. It is changed in memory, and what differs is stored by `save`. */
export class Round {
  readonly run: Run
  readonly queue: QueueRow
  readonly target: Target
  readonly rules: Pace
  train: Train
  readonly #entries: Map<string, Entry>
  readonly #below: Map<string, Stored>
  readonly #patches = new Map<string, LandingPatch>()
  #stored: Pick<QueueRow, 'train' | 'pause'>

  static async open(run: Run, id: string): Promise<Round> {
    return new Round(run, await getQueue(run.store.db, id), await readEntries(run.store.db, id))
  }

  private constructor(run: Run, queue: QueueRow, { open, below }: Record<'open' | 'below', Stored[]>) {
    this.run = run
    this.queue = queue
    this.target = (locate(run.config, queue.repository) ? openForgeTarget : openPlainTarget)(run, queue)
    this.rules = landingRulesOf(run.config, queue.repository)
    this.train = queue.train ?? emptyTrain('')
    this.#entries = new Map(
      open.flatMap(({ work, ...entry }) => (work ? [[entry.id, { ...entry, work }]] : [])),
    )
    this.#below = new Map(below.map((entry) => [entry.id, entry]))
    this.#stored = structuredClone({ train: queue.train, pause: queue.pause })
  }

  /** Those that have yet to land, in the order of asking. */
  get entries(): Entry[] {
    return [...this.#entries.values()].filter(({ state }) => OPEN_LANDING_STATES.includes(state))
  }

  /** The cars with their entries, up to the first whose work has been dropped, replaced or landed. */
  get line() {
    const cars = this.train.cars.flatMap((car) => {
      const entry = this.#entries.get(car.id)
      const isInLine = entry && ['validating', 'queued', 'held'].includes(entry.state) && !entry.lookAt
      return [isInLine && this.target.headOf(entry) === car.head ? { ...car, entry } : undefined]
    })
    const end = cars.indexOf(undefined)
    return cars.slice(0, end < 0 ? undefined : end).filter((car) => car !== undefined)
  }

  find(id: string): Stored | undefined {
    return this.#entries.get(id) ?? this.#below.get(id)
  }

  set(id: string, patch: LandingPatch): void {
    const entry = this.#entries.get(id)
    if (!entry || isDeepStrictEqual({ ...entry, ...patch }, entry)) return
    Object.assign(entry, patch)
    this.#patches.set(id, { ...this.#patches.get(id), ...patch })
  }

  /** Keeps only the first cars, and the trials that are of those. */
  cut(length: number): void {
    const { base, cars, trials } = this.train
    const kept = new Set([base, ...cars.slice(0, length).map(({ commit }) => commit)])
    this.train =
      length === 0
        ? emptyTrain(this.train.tip)
        : {
            ...this.train,
            cars: cars.slice(0, length),
            trials: trials.filter(({ commit }) => kept.has(commit)),
          }
  }

  /** Trials that have left the train are cancelled. `more` is part of the same change. */
  async save(more?: (change: Change) => Promise<void>): Promise<void> {
    const { id, pause } = this.queue
    const before = this.#stored
    if (!more && this.#patches.size === 0 && isDeepStrictEqual(before, { train: this.train, pause })) return
    const changed = [...this.#patches.keys()].flatMap((id) => this.#entries.get(id) ?? [])
    await this.run.change([{ conversationId: id }, ...changed], async (change) => {
      await more?.(change)
      const kept = new Set(this.train.trials.map(({ childId }) => childId))
      for (const { childId } of before.train?.trials ?? [])
        if (!kept.has(childId)) await stopChild(change, childId, null)
      for (const { id, state, work, version } of changed) {
        // Work that has arrived has done so, whatever was asked of it meanwhile.
        const now = hasArrived(state) ? await findLanding(change.tx, id) : undefined
        await updateLanding(
          change,
          id,
          this.#patches.get(id) ?? {},
          now?.work?.head === work.head ? now.version : version,
        )
      }
      // Whoever asks again lifts a pause, and may have done so during this run.
      await updateQueue(change, id, {
        train: this.train,
        ...(!isDeepStrictEqual(pause, before.pause) && { pause }),
      })
    })
    this.#patches.clear()
    this.#stored = structuredClone({ train: this.train, pause })
  }
}

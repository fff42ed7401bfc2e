import type { LandingPatch, readEntries } from '../../../db/landings/landings.ts'
import type { LandingWork, Train } from '../../../db/schema/index.ts'
import type { Mirror } from '../../../shared/git/mirror.ts'

export type Stored = Awaited<ReturnType<typeof readEntries>>['open'][number]
export type Entry = Stored & { work: LandingWork }
export type Patches = Iterable<readonly [id: string, LandingPatch]>
export type Car = Train['cars'][number]

/** A branch that work lands on, by a push or through a forge. */
export interface Target {
  mirror: Mirror
  pollMs: number
  /** Its commit, which is then in the mirror, and what has become of entries without the queue's doing. */
  look(entries: readonly Entry[], train: Train | null): Promise<{ tip: string | undefined; patches: Patches }>
  /** The commit that stands for an entry now, by what is stored. */
  headOf(entry: Entry): string | null
  /** Gives what keeps an entry out of line, or else what has been learnt. Its head is then in the mirror. */
  prepare(entry: Entry): Promise<LandingPatch>
  /** Moves it from `tip` to the files of the last car, which have passed, and gives its commit if it got there. */
  advance(
    tip: string,
    cars: readonly (Car & { entry: Entry })[],
    note: (patches: Patches) => Promise<void>,
  ): Promise<string | undefined>
}

export const landedAs = (commit: string | null, reason: string | null = null): LandingPatch => ({
  state: 'landed',
  commit,
  reason,
  conflicts: [],
})

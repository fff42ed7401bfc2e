import type { Reading } from '../parse-data.ts'

/** The part of a dispatch request that a file holds, not yet checked. */
export interface TaskReading extends Reading<Record<string, unknown>> {
  /** What was left out or filled in, for the user to see before anything is spent. */
  notes: string[]
}

/** For a format that has one place for each task. */
export const placeAmong =
  (places: readonly string[]) =>
  (field: string): string | undefined =>
    places[Number(/^tasks\[(\d+)\]/.exec(field)?.[1])]

// Some providers answer 429 at random, however slowly they are asked. A limit refuses many requests close together,
// so a 429 is taken for a stray as long as enough were accepted around it.

export const FIRST_TOLERANCE = 4
const MOST_TOLERANCE = 7
const ACCEPTED_PER_STRAY = 7
/** For this long after one, a single request goes, since a burst would all be refused if there is a limit. */
export const AFTER_STRAY_MS = 100
/** A provider that names a longer wait means it. */
export const LONGEST_STRAY_WAIT_MS = 5000

export const afterAcceptance = (tolerance: number): number =>
  Math.min(MOST_TOLERANCE, tolerance + 1 / ACCEPTED_PER_STRAY)

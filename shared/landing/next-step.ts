/** A validation of the target with the first `size` results in line. Of size 0, it is the target's own. */
export interface Trial {
  size: number
  outcome: 'running' | 'passed' | 'failed'
}

export type Step =
  | { do: 'land'; size: number }
  /** The first in line breaks the target. */
  | { do: 'blame' }
  /** The target fails by itself. */
  | { do: 'pause' }
  /** Trials of more than `limit` results are of no use any more. */
  | { do: 'try'; sizes: number[]; limit: number }

export interface Line {
  length: number
  trials: readonly Trial[]
  /** Whether the target alone has to pass what the first in line has failed. */
  suspectsTarget: boolean
}

/** Nobody is blamed for a failure that does not repeat. */
const FAILURES_TO_BLAME = 2

export interface Pace {
  /** With 1, the target passes through no files that have not passed themselves. */
  batch: number
  atOnce: number
}

/** What a landing queue does next. Each result in line is merged on top of those before it. */
export function nextStep({ length, trials, suspectsTarget }: Line, { batch, atOnce }: Pace): Step {
  const sizesOf = (wanted: Trial['outcome']) =>
    trials.flatMap(({ size, outcome }) => (outcome === wanted ? size : []))
  const [passed, failed, running] = [sizesOf('passed'), sizesOf('failed'), sizesOf('running')]
  const unproven = Array.from({ length }, (_, n) => n + 1).filter((size) => !passed.includes(size))
  const size = batch === 1 ? Math.min(length + 1, ...unproven) - 1 : Math.max(0, ...passed)
  if (size > 0) return { do: 'land', size }

  const limit = Math.min(...failed.filter((size) => size > 0))
  const underWay = running.filter((size) => size <= limit)
  const free = Math.max(0, atOnce - underWay.length)
  if (limit === 1) {
    const isGuilty = (size: number) => failed.filter((each) => each === size).length >= FAILURES_TO_BLAME
    if (isGuilty(0) && isGuilty(1)) return { do: 'pause' }
    const open = [1, ...(suspectsTarget && !passed.includes(0) ? [0] : [])].filter((size) => !isGuilty(size))
    if (open.length === 0) return { do: 'blame' }
    return { do: 'try', sizes: open.filter((size) => !underWay.includes(size)).slice(0, free), limit }
  }

  if (batch === 1) {
    const open = unproven.filter((size) => size < limit && !underWay.includes(size))
    return { do: 'try', sizes: open.slice(0, free), limit }
  }

  const points = [0, ...underWay]
  const sizes: number[] = []
  while (sizes.length < free) {
    const next =
      limit <= length ? splitWidest([...points, limit]) : Math.min(length, Math.max(...points) + batch)
    if (points.includes(next)) break
    points.push(next)
    sizes.push(next)
  }
  return { do: 'try', sizes, limit }
}

/** The middle of the widest gap between the points. */
function splitWidest(points: readonly number[]): number {
  const sorted = points.toSorted((a, b) => a - b)
  const gaps = sorted.slice(1).map((to, n) => ({ from: sorted[n] ?? 0, to }))
  const { from, to } = gaps.reduce((a, b) => (b.to - b.from > a.to - a.from ? b : a))
  return Math.floor((from + to) / 2)
}

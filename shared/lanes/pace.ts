import { z } from 'zod'
import { MINUTE_MS, sum, type Tally } from './tally.ts'

const measure = z.object({ accepted: z.number(), spanMs: z.number() })
type Measure = z.infer<typeof measure>

/**
 * A request rate learnt from 429s alone. A provider's allowance is empty at each 429, so what it accepts from one to
 * the next is what it gives in that time. Requests go a little slower than that at first, and then ever faster.
 */
export const pace = z.object({
  /** The cycle that ended last. It is kept apart because 429s for its last requests may yet come in. */
  last: measure.extend({ isGuess: z.boolean() }),
  earlier: measure.extend({ isGuess: z.boolean() }),
  /** The cycle under way, which began when the last wait ended or the lane was last idle. */
  cycle: z.object({ at: z.number(), sent: z.number(), followsRefusal: z.boolean() }),
  /** How many cycles in a row have ended within seconds. */
  shortCycles: z.number(),
  /** How much the rate has been raised since the last 429, in cycles that an idle lane cut short. */
  gain: z.number(),
  /** How many requests may go at once after a quiet time. */
  burst: z.number(),
  /** The highest rate that has been measured, as opposed to guessed. */
  bestPerMs: z.number(),
  nextAt: z.number(),
  refusedAt: z.number(),
})
export type Pace = z.infer<typeof pace>

const SLOWEST_PER_MS = 3 / MINUTE_MS
/** Each step of probing takes this many requests and this long, so that 429s are rare by both measures. */
const STEP = { requests: 25, ms: 15_000 }
const STEP_FROM_GUESS = { requests: 10, ms: 6000 }
const LONGEST_STEP_MS = 2 * MINUTE_MS
/** A burst takes a moment to send, in which a window earns nothing. */
const BURST_MS = 300
/** Timers are late, and requests that fall due meanwhile are not lost. */
const SLACK_MS = 50
const FORGOTTEN_AFTER_MS = 15 * MINUTE_MS

export const isForgotten = (pace: Pace, now: number): boolean => now - pace.refusedAt > FORGOTTEN_AFTER_MS

/**
 * Earlier cycles count for less and less. A guess, which was not taken between two 429s, counts only until there is
 * more.
 */
function combine({ last, earlier }: Pace): Pace['earlier'] {
  if (last.accepted === 0) return { ...earlier, spanMs: earlier.spanMs + last.spanMs }
  const memory = earlier.isGuess ? 0 : 0.5
  return {
    accepted: earlier.accepted * memory + last.accepted,
    spanMs: earlier.spanMs * memory + last.spanMs,
    isGuess: last.isGuess,
  }
}

export function measuredPerMs(pace: Pace): number {
  const { accepted, spanMs } = combine(pace)
  return Math.max(SLOWEST_PER_MS, accepted / spanMs)
}

/** The mean of a cycle that lasted is a rate that has been shown to work. */
const headroomOf = ({ last, shortCycles }: Pace): number =>
  !last.isGuess && shortCycles === 0 && last.accepted >= 2 * STEP.requests ? 0.99 : 0.95

function growthOf(pace: Pace, now: number): number {
  const { cycle, gain } = pace
  const step = combine(pace).isGuess ? STEP_FROM_GUESS : STEP
  const ms = Math.max(0, now - cycle.at)
  const steps = Math.max(Math.min(cycle.sent / step.requests, ms / step.ms), ms / LONGEST_STEP_MS)
  return gain * (1 + 0.02 * steps + 0.02 * steps ** 3)
}

export function keepPace(pace: Pace, now: number): void {
  const gapMs = 1 / (measuredPerMs(pace) * headroomOf(pace) * growthOf(pace, now))
  const earliest = now - (pace.burst - 1) * gapMs - SLACK_MS
  if (pace.nextAt < earliest - Math.max(gapMs, 1000)) {
    // Budget went unused, so this cycle would measure the demand and not the limit.
    pace.gain = growthOf(pace, now)
    pace.cycle = { at: now, sent: 0, followsRefusal: false }
  }
  pace.nextAt = Math.max(pace.nextAt, earliest) + gapMs
  pace.cycle.sent += 1
}

/** Takes back a request that was counted as accepted. */
export function uncount(pace: Pace, sentAt: number): void {
  if (sentAt >= pace.cycle.at) pace.cycle.sent = Math.max(0, pace.cycle.sent - 1)
  else pace.last.accepted = Math.max(0, pace.last.accepted - 1)
}

/** The pace after a 429 whose wait ends at `resumeAt`. `recent` is what the provider accepted in the last minute. */
export function slowDown(pace: Pace | null, recent: Tally, now: number, resumeAt: number): Pace | null {
  const guess = guessFrom(recent, now, resumeAt)
  const guessed = guess && {
    ...afterWait(now, resumeAt),
    earlier: { accepted: 0, spanMs: 0, isGuess: true },
    last: { ...guess, isGuess: true },
    shortCycles: 0,
    bestPerMs: 0,
    burst: Math.max(1, guess.accepted / 2),
  }
  // A cycle in which the pace grew this much was mostly below a limit that has been raised.
  if (!pace?.cycle.followsRefusal || growthOf(pace, now) > 2.5) return guessed ?? null
  const measured = endCycle(pace, now, resumeAt)
  // As a first wait drags on, a longer part of the last minute may support a higher rate.
  const isStillWaiting = pace.cycle.sent === 0 && combine(pace).isGuess
  return guessed && isStillWaiting && measuredPerMs(guessed) > measuredPerMs(measured) ? guessed : measured
}

const afterWait = (now: number, resumeAt: number) => ({
  cycle: { at: resumeAt, sent: 0, followsRefusal: true },
  gain: 1,
  nextAt: resumeAt,
  refusedAt: now,
})

function endCycle(pace: Pace, now: number, resumeAt: number): Pace {
  const ranMs = Math.max(0, now - pace.cycle.at)
  const shortCycles = ranMs < 5000 ? pace.shortCycles + 1 : 0
  // Waits are rounded up to a second, in which a bucket fills but a short window earns nothing. The second is left
  // out at first, and counted more and more while that proves too hopeful.
  const roundingMs = Math.min(resumeAt - now, 1000)
  const leftOutMs = roundingMs * Math.min(1, Math.max(0, (4 - shortCycles) / 3))
  const spanMs = Math.max(roundingMs, ranMs + (resumeAt - now) - leftOutMs)
  const last = { accepted: pace.cycle.sent, spanMs, isGuess: false }
  const slowed = { ...pace, ...afterWait(now, resumeAt), shortCycles, earlier: combine(pace), last }
  const perMs = measuredPerMs(slowed)
  const bestPerMs = slowed.earlier.isGuess ? 0 : Math.max(pace.bestPerMs, perMs)
  return { ...slowed, bestPerMs, nextAt: Math.max(resumeAt, now + 1 / perMs) }
}

/** Slowing down has not stopped the 429s, so they may have nothing to do with the rate. */
export const isInVain = (pace: Pace): boolean => measuredPerMs(pace) < 0.6 * pace.bestPerMs

/** The highest rate that the last minute supports. Too high a guess costs one 429, and too low a one costs minutes. */
function guessFrom(recent: Tally, now: number, resumeAt: number): Measure | undefined {
  return recent
    .filter(([time, amount]) => time > now - MINUTE_MS && amount > 0)
    .map(([time]) => ({
      accepted: sum(recent, time - 0.001),
      spanMs: resumeAt - time - Math.min(now - time, BURST_MS),
    }))
    .toSorted((a, b) => b.accepted / b.spanMs - a.accepted / a.spanMs)[0]
}

import { z } from 'zod'
import { add, forgive, grainOf, MINUTE_MS, sum, tally, whenAtMost } from './tally.ts'

export const unit = z.enum(['requests', 'tokens'])
export type Unit = z.infer<typeof unit>

/** What one reply's headers say about one limit. */
export interface Reading {
  name: string
  unit: Unit
  limit: number
  remaining: number
  /** From the time of the reply, when it is given. */
  resetMs: number | undefined
  /** The reset was given as a time. A duration may count from any moment since the request was sent. */
  isAbsolute: boolean
  /** How much too long `resetMs` may be, because it was rounded. */
  roundingMs: number
  windowMs: number | undefined
}

/**
 * A limit that a provider reports, followed between its reports. Headers do not say whether it is a fixed window,
 * a sliding one or a bucket. What fits a sliding window fits all three, so a gauge is one until it is seen to refill.
 */
export const gauge = z.object({
  name: z.string(),
  unit,
  limit: z.number(),
  firstReadAt: z.number(),
  lastReadAt: z.number(),
  /** As the provider last gave it. */
  resetAt: z.number(),
  windowMs: z.number(),
  isWindowKnown: z.boolean(),
  /** Added to the window, since it has turned out that requests arrive unevenly. */
  leewayMs: z.number(),
  sent: tally,
  /** The provider has said that there is room by then, and the reply to one request will say how much. */
  askAt: z.number(),
  bucket: z.object({ used: z.number(), at: z.number(), refillPerMs: z.number() }).nullable(),
  last: z.object({ used: z.number(), resetMs: z.number(), notResetBefore: z.number() }).nullable(),
})
export type Gauge = z.infer<typeof gauge>

/** The request whose reply brought a reading. Amounts are in the reading's unit. */
export interface Sample {
  at: number
  amount: number
  sentSince: number
}

/** A bucket loses nothing by never being quite empty, and requests that overtake one another then still fit. */
const BUCKET_RESERVE = 0.05
/** A request's tokens are only a guess. */
const TOKEN_ERROR = 1.2
const LEEWAY = { stepMs: 15, mostMs: 60 }

export function newGauge({ name, unit, limit }: Reading, now: number): Gauge {
  const unseen = { resetAt: 0, leewayMs: 0, sent: [], askAt: 0, bucket: null, last: null }
  return {
    name,
    unit,
    limit,
    firstReadAt: now,
    lastReadAt: now,
    windowMs: 1000,
    isWindowKnown: false,
    ...unseen,
  }
}

export function usedOf({ bucket, sent, windowMs }: Gauge, now: number): number {
  if (!bucket) return sum(sent, now - windowMs)
  return Math.max(0, bucket.used - Math.max(0, now - bucket.at) * bucket.refillPerMs)
}

/** When `amount` fits. More than the whole limit is tried when nothing else is in the way. */
export function gaugeOpensAt(gauge: Gauge, amount: number): number {
  const { bucket, limit, windowMs, askAt } = gauge
  const most = Math.max(0, limit - amount * (gauge.unit === 'tokens' ? TOKEN_ERROR : 1))
  if (bucket) {
    const excess = bucket.used - Math.max(0, most - Math.round(limit * BUCKET_RESERVE))
    return excess > 0 ? bucket.at + excess / bucket.refillPerMs : 0
  }
  const opensAt = whenAtMost(gauge.sent, most, windowMs + gauge.leewayMs)
  // Asking can cost a 429, which a small gain is not worth.
  return askAt + Math.min(windowMs / 4, 5000) < opensAt ? askAt : opensAt
}

/** Counts what is sent at `at`. A negative amount takes some of it back. */
export function spend(gauge: Gauge, at: number, amount: number, now: number): void {
  add(gauge.sent, at, amount, gauge.windowMs)
  if (gauge.bucket) Object.assign(gauge.bucket, { used: Math.max(0, usedOf(gauge, now) + amount), at: now })
  if (amount > 0) gauge.askAt = Math.max(gauge.askAt, at + Math.min(2 * gauge.windowMs, MINUTE_MS))
}

export function readGauge(gauge: Gauge, reading: Reading, sample: Sample, now: number): void {
  const { isAbsolute, roundingMs } = reading
  const resetMs = reading.resetMs && reading.resetMs + (isAbsolute ? now - sample.at : 0)
  const used = Math.max(0, reading.limit - reading.remaining)
  gauge.limit = reading.limit
  gauge.lastReadAt = now
  gauge.isWindowKnown = reading.windowMs !== undefined
  const longestMs = (resetMs ?? MINUTE_MS) - (isAbsolute ? 100 : 1)
  // No reset is further away than a window is long, and windows are whole seconds.
  gauge.windowMs = reading.windowMs ?? Math.max(gauge.windowMs, Math.ceil(longestMs / 1000) * 1000)

  const grain = grainOf(gauge.windowMs)
  const near = sum(gauge.sent, sample.at - grain, sample.at + grain) - sample.amount
  correctWindow(gauge, used, sample)
  if (!resetMs) return

  const last = { used, resetMs, notResetBefore: sample.at + resetMs - roundingMs }
  if (used > 0 && (gauge.bucket || (gauge.last && showsRefill(gauge.last, last, now)))) {
    // `remaining` is rounded down, by a half on average.
    const refillPerMs = (used - 0.5) / resetMs
    const seen = used + sample.sentSince - Math.max(0, now - sample.at) * refillPerMs
    const believed = Math.min(Math.max(usedOf(gauge, now), seen), seen + Math.max(0, near))
    gauge.bucket = { used: Math.min(Math.max(0, believed), gauge.limit), at: now, refillPerMs }
  }
  gauge.last = last
  const isLatest = (gauge.sent.at(-1)?.[0] ?? 0) <= sample.at + grain
  gauge.resetAt = (isAbsolute ? sample.at : now) + resetMs
  gauge.askAt = Math.max(isLatest ? 0 : gauge.askAt, gauge.resetAt)
}

/** After a 429 for a request sent at `sentAt`. False when it has no more caution to add. */
export function takeMoreCare(gauge: Gauge, sentAt: number): boolean {
  if (sentAt <= gauge.firstReadAt) return true
  if (gauge.leewayMs >= LEEWAY.mostMs) return false
  gauge.leewayMs += LEEWAY.stepMs
  return true
}

/** Makes the tally agree with what the provider had counted, allowing for requests that passed one another. */
function correctWindow({ sent, windowMs }: Gauge, used: number, { at, amount, sentSince }: Sample): void {
  const grain = grainOf(windowMs)
  const missing = used - sum(sent, at - windowMs - 2 * grain, at + 2 * grain)
  if (missing > 0) add(sent, at, missing, windowMs)
  // A long window's pairs span many minutes, and could hide a large error for as long.
  const excess =
    windowMs > MINUTE_MS
      ? sum(sent, at - windowMs) - sentSince - used - 2 * amount
      : sum(sent, at - windowMs, at - 2 * grain) - Math.max(0, used - amount)
  if (excess > 0) forgive(sent, at - windowMs, excess)
}

/** Within one window, only a bucket's reset moves further off as more of it is used. */
function showsRefill(a: NonNullable<Gauge['last']>, b: typeof a, now: number): boolean {
  const [less, more] = a.used < b.used ? [a, b] : [b, a]
  const isOneWindow = now < Math.min(a.notResetBefore, b.notResetBefore)
  return isOneWindow && more.used > less.used && more.resetMs > 1.25 * less.resetMs
}

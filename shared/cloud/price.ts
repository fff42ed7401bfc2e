import { toNanos } from '../units/money.ts'

/** A machine's time is held this far in advance. It stops itself when that has run out. */
export const BILLING_INTERVAL_MS = 5 * 60_000
/** The next billing interval is held while enough of this one is left to save the work and delete the machine. */
export const RENEW_WITHIN_MS = 2.5 * 60_000
/** How long a machine that has just started runs on with no word of its paid time. */
export const FIRST_PAID_SECONDS = 120

/** In nano-dollars. */
export const priceOf = (usdPerHour: number, ms: number): number =>
  Math.ceil((toNanos(usdPerHour) * Math.max(0, ms)) / 3_600_000)

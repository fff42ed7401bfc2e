import { toNanos } from '../units/money.ts'

/** A VM's time is held this far in advance. */
export const BILLING_INTERVAL_MS = 5 * 60_000
/** The next billing interval is held while enough of this one is left to save the work and delete the VM. */
export const RENEW_WITHIN_MS = 2.5 * 60_000
/** Google bills a VM for at least this long. */
export const MINIMUM_MS = 60_000

/** In nano-dollars. */
export const priceOf = (usdPerHour: number, ms: number): number =>
  Math.ceil((toNanos(usdPerHour) * Math.max(0, ms)) / 3_600_000)

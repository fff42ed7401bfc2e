export interface WriteLimit {
  writes: number
  seconds: number
}

/** What every process knows together about a forge's rate limits. It outlasts a restart. */
export interface Allowance {
  /** How long the forge must still be left alone. */
  findPause(forge: string): Promise<number>
  pause(forge: string, ms: number): Promise<void>
  /** Counts a write if the limits have room for it, and else gives the wait. Call `done` when it has ended. */
  takeWrite(forge: string, limits: readonly WriteLimit[]): Promise<number | { done(): Promise<void> }>
}

/** For a command that makes only a few calls, and has no database. */
export const UNCOUNTED: Allowance = {
  findPause: async () => 0,
  pause: async () => {},
  takeWrite: async () => ({ done: async () => {} }),
}

/** How long until no window would be overfull with one more write. `agesMs` are of earlier writes, youngest first. */
export function waitForWrite(agesMs: readonly number[], limits: readonly WriteLimit[]): number {
  const waits = limits.map(({ writes, seconds }) => seconds * 1000 - (agesMs[writes - 1] ?? seconds * 1000))
  return Math.max(0, ...waits)
}

const MINUTE_MS = 60_000
const HOUR_MS = 3_600_000

export interface Answer {
  status: number
  headers: Record<string, string | number | undefined>
  message: string
}

/** The time until the primary limit is reset, by the forge's own clock. */
export function untilReset(headers: Answer['headers'], now: number): number {
  const theirNow = Date.parse(String(headers.date)) || now
  const ms = Number(headers['x-ratelimit-reset']) * 1000 - theirNow
  return Number.isNaN(ms) ? MINUTE_MS : Math.min(HOUR_MS, Math.max(0, ms))
}

/** The pause that a refusal asks for, or undefined when it is not about a rate. GitHub throttles with 403 and 422 too. */
export function pauseAskedBy({ status, headers, message }: Answer, strikes: number, now: number) {
  const backoffMs = Math.min(HOUR_MS, MINUTE_MS * 2 ** strikes)
  if (status === 422 && /"code":"abuse"|was submitted too quickly/.test(message)) return backoffMs
  if (status !== 403 && status !== 429) return undefined
  const retryAfterMs = Number(headers['retry-after']) * 1000
  if (retryAfterMs >= 0) return Math.min(HOUR_MS, Math.max(1000, retryAfterMs))
  if (String(headers['x-ratelimit-remaining']) === '0') return Math.max(1000, untilReset(headers, now))
  if (status === 403 && !/rate limit|abuse detection/i.test(message)) return undefined
  return backoffMs
}

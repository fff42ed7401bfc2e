import { z } from 'zod'

/**
 * What was sent lately, as `[time, amount]` pairs, oldest first. Neighbours share a pair, so it stays short at any
 * rate.
 */
export const tally = z.array(z.tuple([z.number(), z.number()]))
export type Tally = z.infer<typeof tally>

export const MINUTE_MS = 60_000

/** A pair has the time of its latest send, which is at most this much after that of its first. */
export const grainOf = (windowMs: number): number => windowMs / 50

/** A request reaches its provider a little after it is counted here, and not always equally late. */
const marginOf = (windowMs: number): number => Math.min(1000, 20 + windowMs / 100)

export function add(sent: Tally, at: number, amount: number, windowMs: number): void {
  const grain = grainOf(windowMs)
  const before = sent.findLastIndex(([time]) => Math.floor(time / grain) <= Math.floor(at / grain))
  const pair = sent[before]
  if (pair && Math.floor(pair[0] / grain) === Math.floor(at / grain)) {
    sent[before] = [Math.max(at, pair[0]), Math.max(0, pair[1] + amount)]
  } else if (amount > 0) sent.splice(before + 1, 0, [at, amount])
  // A reply can take longer than a window, and is then compared with the window in which it was sent.
  const kept = sent.findIndex(
    ([time]) => time > at - windowMs - marginOf(windowMs) - Math.min(2 * windowMs, 5000),
  )
  sent.splice(0, kept)
}

export function sum(sent: Tally, after: number, until = Number.POSITIVE_INFINITY): number {
  let total = 0
  for (const [time, amount] of sent) if (time > after && time <= until) total += amount
  return total
}

/** Takes `amount` off the oldest pairs after `after`. */
export function forgive(sent: Tally, after: number, amount: number): void {
  let left = amount
  for (const pair of sent) {
    const share = pair[0] > after ? Math.min(left, pair[1]) : 0
    pair[1] -= share
    left -= share
  }
}

/** When no more than `most` will lie within the last window. That may be in the past. */
export function whenAtMost(sent: Tally, most: number, windowMs: number): number {
  let total = 0
  const pair = sent.findLast(([, amount]) => {
    total += amount
    return total > most
  })
  return pair ? pair[0] + windowMs + marginOf(windowMs) : 0
}

import { z } from 'zod'
import { type Fault, fault } from '../contracts/lanes.ts'
import { MINUTE_MS } from './tally.ts'

/** A run of failures of one model on one lane, with no success since. */
export const trouble = z.object({
  fault,
  message: z.string(),
  since: z.number(),
  lastAt: z.number(),
  /** 0 when nothing failed, but a budget is spent for long. */
  strikes: z.number(),
  /** Nothing is sent before then. */
  until: z.number(),
  /** `until` is the provider's word or a configured cap, and not our own backing off. */
  isStated: z.boolean(),
  /** An out lane gets one request at a time, until one succeeds. */
  isOut: z.boolean(),
  probingUntil: z.number(),
  /** The provider said 200 before it failed, so only a whole reply shows that it is back. */
  isMidReply: z.boolean(),
  /** Another model of the lane has served since it began. */
  isModelsOwn: z.boolean(),
})
export type Trouble = z.infer<typeof trouble>

export interface LaneFailure {
  fault: Fault
  message: string
  /** How long the provider says to wait. */
  waitMs: number | undefined
  isMidReply: boolean
}

export interface Moment {
  now: number
  /** From 0 to 1, for jitter. */
  random: number
  /** A longer wait than this takes a lane out. */
  patienceMs: number
}

export const STRIKES_TO_OUT = 3
const FLOOR_MS = 250
const LONGEST_BACKOFF_MS = 5 * MINUTE_MS
const LONGEST_WAIT_MS = 24 * 60 * MINUTE_MS

/** These do not pass by waiting. */
export const needsUser = (fault: Fault): boolean => ['out_of_credit', 'bad_key', 'model_gone'].includes(fault)

/** These say nothing about how a lane would serve other requests. */
export const isRequestsOwn = (fault: Fault): boolean =>
  ['too_large', 'unsupported', 'bad_request'].includes(fault)

export const forgottenAt = ({ until }: Trouble): number => until + LONGEST_BACKOFF_MS

/** Trouble that nobody has looked into for a long while no longer keeps requests from the lane. */
export const current = (trouble: Trouble | null | undefined, now: number): Trouble | undefined =>
  trouble && now < forgottenAt(trouble) ? trouble : undefined

/** Requests that were already under way when a wait began fail together, and count as one failure. */
export const isNews = (trouble: Trouble | undefined, sentAt: number): boolean =>
  !trouble || trouble.until <= trouble.lastAt || sentAt > trouble.lastAt

export function strike(earlier: Trouble | undefined, failure: LaneFailure, moment: Moment): Trouble {
  const { now, random, patienceMs } = moment
  const { fault, message, isMidReply } = failure
  const strikes = (earlier?.strikes ?? 0) + 1
  const backoffMs = Math.min(LONGEST_BACKOFF_MS, backoffOf(failure, strikes))
  const statedMs = Math.min(LONGEST_WAIT_MS, failure.waitMs ?? 0)
  const waitMs = Math.max(statedMs, backoffMs)
  return {
    fault,
    message,
    isMidReply,
    strikes,
    since: earlier?.since ?? now,
    lastAt: now,
    until: now + waitMs + random * Math.min(waitMs / 20, 1000),
    isStated: statedMs > backoffMs,
    isOut: needsUser(fault) || strikes >= STRIKES_TO_OUT || waitMs > patienceMs || earlier?.isOut === true,
    probingUntil: 0,
    isModelsOwn: earlier?.fault === fault && earlier.isModelsOwn,
  }
}

/** A failure that is no news may still name a longer wait. */
export function prolong(
  trouble: Trouble,
  { waitMs = 0, message }: LaneFailure,
  { now, patienceMs }: Moment,
): void {
  const until = now + Math.min(LONGEST_WAIT_MS, waitMs)
  if (until <= trouble.until) return
  Object.assign(trouble, { until, message, isStated: true, isOut: trouble.isOut || waitMs > patienceMs })
}

function backoffOf({ fault, waitMs }: LaneFailure, strikes: number): number {
  if (needsUser(fault)) return 15_000 * 2 ** (strikes - 1)
  if (fault === 'throttled' && waitMs === undefined) return 1000 * 2 ** (strikes - 1)
  if (fault === 'throttled') return Math.min(1000, Math.max(FLOOR_MS, waitMs ?? 0)) * 1.6 ** (strikes - 1)
  // One error says little about a lane, so at first only its own request backs off.
  return strikes < STRIKES_TO_OUT ? 0 : 2 * FLOOR_MS * 1.6 ** (strikes - STRIKES_TO_OUT)
}

/** Whether waiting for this lane is no longer worth a harness's compute. */
export const isOutForLong = (trouble: Trouble | undefined, patienceMs: number): trouble is Trouble =>
  trouble?.isOut === true && (needsUser(trouble.fault) || trouble.until - trouble.since > patienceMs)

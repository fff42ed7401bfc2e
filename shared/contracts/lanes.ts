import { z } from 'zod'
import { time, usage } from './receipts.ts'

/** Why a provider did not serve a request. The last three are the request's fault, and the rest the lane's. */
export const fault = z.enum([
  'throttled',
  'overloaded',
  'unreachable',
  'broken',
  'out_of_credit',
  'bad_key',
  'model_gone',
  'too_large',
  'unsupported',
  'bad_request',
])
export type Fault = z.infer<typeof fault>

export const laneBudget = z.object({
  /** Null for a configured cap, which holds for the whole lane. */
  model: z.string().nullable(),
  unit: z.enum(['requests', 'tokens', 'concurrency']),
  limit: z.number(),
  windowSeconds: z.number().nullable(),
  remaining: z.number().nullable(),
  source: z.enum(['config', 'headers', 'throttling']),
  /** The limit or its window is worked out from what the provider did, and not stated by anyone. */
  estimated: z.boolean(),
  /** When all of it is back, if nothing more is sent. */
  resetAt: time.nullable(),
})
export type LaneBudget = z.infer<typeof laneBudget>

export const laneView = z
  .object({
    name: z.string(),
    models: z.array(z.string()),
    /** That of its best model, unless one fails for a cause that all may share and no other has served since. */
    state: z.enum(['ready', 'throttled', 'probing', 'out']),
    problems: z.array(
      z.object({ model: z.string(), fault, message: z.string(), since: time, retryAt: time }),
    ),
    budgets: z.array(laneBudget),
    /** When a lane that is not ready may next be used, or else the nearest reset of a budget. */
    nextResetAt: time.nullable(),
    inFlight: z.int(),
    waiting: z.int(),
    lastMinute: z.object({ requests: z.int() }),
    usage,
  })
  .meta({ id: 'Lane' })
export type LaneView = z.infer<typeof laneView>

export const fleetUsage = z.object({
  items: z.array(
    z.object({
      lane: z.string(),
      usage,
      /** How many of its requests the provider refused, and how many had been meant for another lane. */
      refused: z.int(),
      movedHere: z.int(),
    }),
  ),
  next: z.null(),
  total: usage,
  today: z.object({ costCeilingUsd: z.number(), costUsd: z.number(), heldUsd: z.number() }),
})
export type FleetUsage = z.infer<typeof fleetUsage>

export const throughput = z.object({
  stepSeconds: z.number(),
  lanes: z.array(
    z.object({
      lane: z.string(),
      /** The budget is null when none was known, or no request was sent. */
      steps: z.array(
        z.object({ at: time, served: z.int(), failed: z.int(), budgetPerMinute: z.number().nullable() }),
      ),
    }),
  ),
})
export type Throughput = z.infer<typeof throughput>

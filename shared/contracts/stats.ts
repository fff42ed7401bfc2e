import { z } from 'zod'
import { attemptReceipt, failure, time } from './receipts.ts'

export const figures = z.object({
  attempts: z.int(),
  accepted: z.int(),
  rejected: z.int(),
  /** Attempts that were not a child's first. */
  retries: z.int(),
  /** Of the attempts that have a verdict. */
  successRate: z.number().nullable(),
  /** In all, from being ready to having a lease. */
  waitedSeconds: z.number(),
  /** In all, under a lease. */
  ranSeconds: z.number(),
})
export type Figures = z.infer<typeof figures>

const share = figures.extend({
  /** `ranSeconds` as a share of what the dispatch's concurrency allowed in its time so far. */
  utilisation: z.number(),
})

export const dispatchStats = z.object({
  total: share,
  waves: z.array(share.extend({ wave: z.int() })),
  profiles: z.array(share.extend({ profile: z.string() })),
})
export type DispatchStats = z.infer<typeof dispatchStats>

export const profileView = figures.extend({
  name: z.string(),
  capabilities: z.array(z.string()),
  model: z.string(),
  leases: z.int(),
  concurrency: z.int().nullable(),
})
export type ProfileView = z.infer<typeof profileView>

/** A child whose retries are spent, and that nobody has resumed. */
export const failureView = z.object({
  id: z.uuid(),
  dispatchId: z.uuid(),
  taskId: z.string(),
  error: failure.nullable(),
  attempts: z.array(attemptReceipt),
  finishedAt: time.nullable(),
})
export type FailureView = z.infer<typeof failureView>

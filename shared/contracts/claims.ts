import { z } from 'zod'
import { filledText, strictObject } from './parse.ts'
import { failure, time } from './receipts.ts'

/** A claim as the forge has it. */
export const claimView = z.object({
  issue: z.int(),
  commit: z.string(),
  /** As its commit says. */
  dispatchId: z.string().nullable(),
  claimedAt: time,
  /** Whether this installation holds it. */
  isOwn: z.boolean(),
})

export const breakRequest = strictObject({
  repository: filledText(4000),
  issue: z.int32().min(1),
  /** Breaks the claim only if it is still this one. */
  commit: z.string().optional(),
})

export const breakReceipt = z.object({ id: z.uuid(), isDone: z.boolean(), error: failure.nullable() })
export type BreakReceipt = z.infer<typeof breakReceipt>

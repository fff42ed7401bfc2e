import { z } from 'zod'
import { time } from './receipts.ts'

export const computerState = z.enum([
  'cold',
  'queued',
  'starting',
  'active',
  'stopping',
  'failed',
  'destroyed',
])
export type ComputerState = z.infer<typeof computerState>

export const computerReceipt = z.object({
  operation: z.enum(['create', 'start', 'restore', 'checkpoint', 'stop', 'destroy']),
  /** That of the lease under which it was done; 0 before the first. */
  generation: z.int(),
  at: time,
  hostId: z.uuid().nullable(),
  /** The checkpoint that was taken or restored. */
  checkpoint: z.string().nullable(),
  /** Why it was stopped, when its work had not ended. */
  reason: z.string().nullable(),
})
export type ComputerReceipt = z.infer<typeof computerReceipt>

/** A child's workspace, which is the same on every kind of pool. It has its child's id. */
export const computer = z
  .object({
    contract: z.literal('cloud_computer.v1'),
    id: z.uuid(),
    state: computerState,
    generation: z.int(),
    /** Null while it has no compute. */
    lease: z.object({ id: z.uuid(), pool: z.string(), hostId: z.uuid().nullable() }).nullable(),
    receipts: z.array(computerReceipt),
  })
  .meta({ id: 'Computer' })
export type Computer = z.infer<typeof computer>

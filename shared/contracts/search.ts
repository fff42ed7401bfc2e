import { z } from 'zod'
import { state, time } from './receipts.ts'

const hit = z.object({
  kind: z.enum(['conversation', 'dispatch', 'task']),
  id: z.uuid(),
  title: z.string(),
  /** Null for a conversation. */
  state: state.nullable(),
  repository: z.string().nullable(),
  at: time,
})
export type Hit = z.infer<typeof hit>

export const found = z.object({ items: z.array(hit) })

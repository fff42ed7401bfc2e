import { z } from 'zod'

export const contextRequest = z.object({
  phase: z.enum(['before_plan', 'before_delegate', 'after_delegate_result']),
  dispatchId: z.guid().optional(),
})
export type ContextRequest = z.infer<typeof contextRequest>

const route = z.object({
  kind: z.enum(['profile', 'peer']),
  name: z.string(),
  status: z.enum(['ready', 'blocked', 'unknown']),
  reason: z.string().nullable(),
})
export type AgentRoute = z.infer<typeof route>

export const agentContext = z.object({
  /** The same for the same content. */
  id: z.string(),
  phase: contextRequest.shape.phase,
  guidance: z.array(z.string()),
  routes: z.object({ items: z.array(route), truncated: z.boolean() }),
  /** Children by state, and their latest evidence by status: of the dispatch, or else of all open ones. */
  receipts: z.object({ children: z.record(z.string(), z.int()), evidence: z.record(z.string(), z.int()) }),
})
export type AgentContext = z.infer<typeof agentContext>

import { z } from 'zod'
import { writeScopes } from './dispatch-request.ts'
import { filledText, strictObject } from './parse.ts'

export const reasoningEffort = z.enum(['minimal', 'low', 'medium', 'high'])

/** What a goal's children may do. Null is no limit, or no preference. */
export const policy = z.object({
  /** Whether the fleet starts harnesses for it. Peers are not affected. */
  spawning: z.boolean(),
  /** Leases on hosts, over all of its dispatches. */
  maxChildren: z.int().min(1).max(100_000).nullable(),
  allowedDomains: z.array(filledText(200)).max(100).nullable(),
  allowedWriteScopes: writeScopes.nullable(),
  requireScopes: z.boolean(),
  childModel: filledText(200).nullable(),
  reasoningEffort: reasoningEffort.nullable(),
})
export type Policy = z.infer<typeof policy>

export const OPEN_POLICY: Policy = {
  spawning: true,
  maxChildren: null,
  allowedDomains: null,
  allowedWriteScopes: null,
  requireScopes: false,
  childModel: null,
  reasoningEffort: null,
}

export const policyChange = strictObject(policy.partial().shape)
export type PolicyChange = z.infer<typeof policyChange>

export const policyPreview = z.object({
  /** Good for this change to this version of the goal. */
  previewId: z.string(),
  policy,
  changed: z.array(policy.keyof()),
  /** What cannot supply `maxChildren`. */
  shortfalls: z.array(z.object({ resource: z.string(), limit: z.int(), message: z.string() })),
})
export type PolicyPreview = z.infer<typeof policyPreview>

export const policyOrder = strictObject({ previewId: filledText(100), change: policyChange })

export const formatSetting = (value: Policy[keyof Policy]): string =>
  typeof value === 'boolean'
    ? value
      ? 'on'
      : 'off'
    : Array.isArray(value)
      ? value.join(', ') || 'none'
      : String(value ?? 'not set')

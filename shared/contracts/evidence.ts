import { z } from 'zod'

export const effect = z.enum(['write_repository', 'change_production'])
export type Effect = z.infer<typeof effect>

/** What a lease's holder says that its result answers, where it was made, and what it did. */
export const binding = z.object({
  packetDigest: z.string().regex(/^sha256:[0-9a-f]{64}$/, "must be the claim's packetDigest"),
  workspace: z.string().regex(/^ws_[0-9a-f]{32}$/, "must be the packet's evidenceBoundary.workspace"),
  effects: z.array(effect).max(10),
})
export type Binding = z.infer<typeof binding>

export const evidence = z.object({
  status: z.enum(['aligned', 'drifted', 'rejected', 'missing', 'cancelled']),
  /** The peer that it is from. Null for a harness. */
  agent: z.string().nullable(),
  /** Null when nothing was returned. */
  binding: binding.nullable(),
  /** Opens its diff at `/artifacts/TOKEN`. */
  artifact: z.string().nullable(),
  /** Who accepted or turned down aligned evidence: `checks`, `operator`, `user:NAME` or `peer:NAME`. */
  decidedBy: z.string().nullable(),
})
export type Evidence = z.infer<typeof evidence>

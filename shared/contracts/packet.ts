import { z } from 'zod'
import { action, continuation, taskContext } from './dispatch-request.ts'
import { effect } from './evidence.ts'
import { time } from './receipts.ts'

/** The terms on which one lease's holder is given its work. Long texts are named by their digests, and are in the brief. */
export const packet = z
  .object({
    contract: z.literal('handoff.v1'),
    goal: z.object({ id: z.uuid(), version: z.int(), objective: z.string() }).nullable(),
    authority: z.object({
      dispatchId: z.uuid(),
      childId: z.uuid(),
      attempt: z.int(),
      generation: z.int(),
      /** Null for a host. */
      peer: z.string().nullable(),
      effects: z.array(effect),
      approvedAt: time.nullable(),
    }),
    state: z.object({
      baseCommit: z.string(),
      checkpoint: z.string().nullable(),
      snapshotDigest: z.string(),
    }),
    quota: z.object({ costCeilingUsd: z.number(), chargedUsd: z.number(), concurrency: z.int(), at: time }),
    /** Only what is made in this workspace counts, and files come back only as an artifact's token. */
    evidenceBoundary: z.object({ workspace: z.string() }),
    acceptedBy: z.array(z.string()),
    spentBy: z.enum(['dispatch', 'peer']),
    /** `wait` launches nothing. `reuse_existing_evidence` only validates work that is finished. */
    decision: z.enum(['continue', 'wait', 'reuse_existing_evidence']),
    /** Whether an earlier conversation goes on. */
    context: taskContext,
    task: z.object({
      id: z.string(),
      title: z.string(),
      action,
      domain: z.string().nullable(),
      promptDigest: z.string(),
      files: z.array(z.string()),
    }),
    /** Each changed path must be in the `write` scopes, if there are any, and in those that the goal `allows`. */
    scope: z.object({ write: z.array(z.string()), allows: z.array(z.string()).nullable() }),
    expectedOutput: z.enum(['commit', 'report']),
    validation: z.object({ setup: z.array(z.string()), validate: z.array(z.string()) }),
    continuation: z.object({ policy: continuation, excludedAgents: z.array(z.string()) }),
  })
  .meta({ id: 'Packet' })
export type Packet = z.infer<typeof packet>

export const sealedPacket = z.object({ packet, packetDigest: z.string() })

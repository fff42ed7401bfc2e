import { z } from 'zod'
import { failure, issueLink, preview } from './receipts.ts'

/** What a dry run shows. */
export const rehearsal = z.object({
  preview,
  /** Its tasks with every default filled in, its waves, and its settings. */
  plan: z.looseObject({ decisions: z.array(z.looseObject({ taskId: z.string(), reason: z.string() })) }),
  /** The order in which its tasks would start. `profile` is null for a peer's. */
  order: z.array(
    z.object({
      wave: z.int(),
      id: z.string(),
      profile: z.string().nullable(),
      title: z.string(),
      after: z.array(z.string()),
    }),
  ),
  /** Those that a backlog could take now. */
  issues: z.array(issueLink.extend({ title: z.string() })).nullable(),
  refusal: failure.nullable(),
})
export type Rehearsal = z.infer<typeof rehearsal>

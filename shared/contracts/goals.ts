import { z } from 'zod'
import { labels } from './dispatch-request.ts'
import { filledText, strictObject, text } from './parse.ts'
import { policy } from './policy.ts'
import { failure, issueLink, time } from './receipts.ts'

const objective = filledText(20_000)

const name = text(200).optional()

/** With the same `id` again, no second goal is made. */
export const newGoal = strictObject({
  id: z.uuid().optional(),
  repository: filledText(4000),
  objective,
  name,
})
export type NewGoal = z.infer<typeof newGoal>

export const goalChange = strictObject({
  objective: objective.optional(),
  name,
  isArchived: z.boolean().optional(),
})
export type GoalChange = z.infer<typeof goalChange>

export const goal = z
  .object({
    id: z.uuid(),
    repository: z.string(),
    objective: z.string(),
    /** Empty unless somebody has named it. */
    name: z.string(),
    isArchived: z.boolean(),
    policy,
    version: z.int(),
    createdAt: time,
  })
  .meta({ id: 'Goal' })
export type Goal = z.infer<typeof goal>

/** Within every forge's limits, with room for the mark that tells a filed proposal. */
export const issueDraft = z.object({ title: filledText(250), body: text(60_000), labels })
export type IssueDraft = z.infer<typeof issueDraft>

export const proposalChange = strictObject(issueDraft.partial().shape)
export type ProposalChange = z.infer<typeof proposalChange>

/** `approved` lasts until the issue has been made. */
export const proposalState = z.enum(['proposed', 'approved', 'created', 'rejected'])

export const proposal = z
  .object({
    id: z.uuid(),
    goalId: z.uuid(),
    dispatchId: z.uuid(),
    repository: z.string(),
    state: proposalState,
    title: z.string(),
    body: z.string(),
    labels: z.array(z.string()),
    issue: issueLink.nullable(),
    /** Why its issue has not been made. */
    error: failure.nullable(),
    createdAt: time,
  })
  .meta({ id: 'Proposal' })
export type Proposal = z.infer<typeof proposal>

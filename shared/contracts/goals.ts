import { z } from 'zod'
import { labels } from './dispatch-request.ts'
import { filledText, strictObject, text } from './parse.ts'
import { policy } from './policy.ts'
import { failure, issueLink, time } from './receipts.ts'

const objective = filledText(20_000)

export const newGoal = strictObject({ repository: filledText(4000), objective })
export const goalChange = strictObject({ objective })

export const goal = z
  .object({
    id: z.uuid(),
    repository: z.string(),
    objective: z.string(),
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

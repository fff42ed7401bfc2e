import { z } from 'zod'
import { childReceipt, dispatchReceipt, state, time } from './receipts.ts'

export const childOverview = childReceipt
  .pick({
    id: true,
    taskId: true,
    title: true,
    state: true,
    phase: true,
    blockedBy: true,
    error: true,
    publication: true,
    dependsOn: true,
    issue: true,
    wave: true,
  })
  .extend({
    branch: z.string().nullable(),
    /** The names of its result's concerns, or nothing. */
    concerns: z.string(),
    /** Each state that it has been in, and from when. */
    spans: z.array(z.object({ state, at: time })),
  })
export type ChildOverview = z.infer<typeof childOverview>

/** A whole dispatch in brief, at one moment. Its events after `lastEventId` keep it up to date. */
export const overview = z.object({
  dispatch: dispatchReceipt,
  children: z.array(childOverview),
  lastEventId: z.int(),
})
export type Overview = z.infer<typeof overview>

export const taskView = z.object({
  prompt: z.string(),
  dependsOn: z.array(z.string()),
  setup: z.array(z.string()),
  validate: z.array(z.string()),
  profile: z.string(),
  /** Whether its harness takes messages. */
  isSteerable: z.boolean(),
})
export type TaskView = z.infer<typeof taskView>

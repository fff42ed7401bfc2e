import { z } from 'zod'
import { fault } from './lanes.ts'
import { failure, time, usage } from './receipts.ts'

export const message = z
  .object({
    id: z.uuid(),
    conversationId: z.uuid(),
    /** `fleet` messages are Oxfleet's own words, such as the summary of a dispatch. */
    role: z.enum(['user', 'assistant', 'fleet']),
    content: z.string(),
    state: z.enum(['streaming', 'completed', 'cancelled', 'failed']),
    lane: z.string().nullable(),
    model: z.string().nullable(),
    usage: usage.nullable(),
    /** The last of a reply's tries that failed. `mayBeBilled` is false for one that was refused. */
    failedTries: z.array(z.object({ lane: z.string(), fault, mayBeBilled: z.boolean() })).default([]),
    error: failure.nullable(),
    createdAt: time,
  })
  .meta({ id: 'Message' })
export type Message = z.infer<typeof message>

export const conversation = z
  .object({ id: z.uuid(), title: z.string().nullable(), isArchived: z.boolean(), createdAt: time })
  .meta({ id: 'Conversation' })
export type Conversation = z.infer<typeof conversation>

export const conversationWithMessages = conversation.extend({
  messages: z.array(message),
  /** Its events after this one keep `messages` up to date. */
  lastEventId: z.int(),
})
export type ConversationWithMessages = z.infer<typeof conversationWithMessages>

/** What every child of a dispatch is told, frozen when the dispatch is made. */
export const snapshot = z.object({
  context: z.string().nullable(),
  messages: z.array(message.pick({ role: true, content: true })),
})
export type Snapshot = z.infer<typeof snapshot>

import { sql } from 'drizzle-orm'
import { children, dispatches } from '../schema/index.ts'

/** A plan has served once other work has been dispatched from its conversation. */
export const isPlanUsed = sql<boolean>`${children.plan} is not null and exists (
  select 1 from ${dispatches} later join ${children} c on c.dispatch_id = later.id
  where later.serial > ${dispatches.serial} and later.conversation_id = ${dispatches.conversationId}
    and later.origin is null and c.terms->>'action' <> 'plan')`

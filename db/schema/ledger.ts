import { sql } from 'drizzle-orm'
import { boolean, index, integer, pgTable, real, text, uuid } from 'drizzle-orm/pg-core'
import type { MoveReason, RequestOutcome } from '../../shared/contracts/fleet.ts'
import type { Fault } from '../../shared/contracts/lanes.ts'
import type { WireName } from '../../shared/contracts/wires.ts'
import { createdAt, serial, wide } from './columns.ts'

/** One row per try at a provider, written with its hold before the request leaves. Money is in nano-dollars. */
export const ledger = pgTable(
  'ledger',
  {
    id: uuid().primaryKey(),
    serial: serial(),
    conversationId: uuid(),
    messageId: uuid(),
    dispatchId: uuid(),
    childId: uuid(),
    attemptId: uuid(),
    accountIds: text().array().notNull(),
    lane: text().notNull(),
    wire: text().$type<WireName>().notNull().default('chat'),
    requestedModel: text().notNull(),
    routedModel: text(),
    servedModel: text(),
    outcome: text().$type<RequestOutcome>().notNull(),
    fault: text().$type<Fault>(),
    movedFrom: text(),
    movedBecause: text().$type<MoveReason>(),
    /** The route's budget in requests as it was then known, for plotting. */
    budgetPerMinute: real(),
    inputTokens: wide(),
    cachedInputTokens: wide(),
    cacheWriteTokens: wide(),
    outputTokens: wide(),
    reasoningTokens: wide(),
    held: wide().notNull(),
    cost: wide(),
    estimated: boolean().notNull().default(false),
    /** Set when retention has put this row in the place of that many, with their sums. */
    folded: integer(),
    /** Renewed while the request is open, so a hold whose API instance died can be settled. */
    aliveAt: createdAt(),
    createdAt: createdAt(),
  },
  (t) => [
    index('ledger_in_order').on(t.serial),
    index('ledger_by_time').on(t.createdAt),
    index('ledger_by_dispatch').on(t.dispatchId),
    index('ledger_by_child').on(t.childId, t.serial),
    index('ledger_by_message').on(t.messageId).where(sql`${t.messageId} is not null`),
    index('ledger_open').on(t.aliveAt).where(sql`${t.outcome} = 'open'`),
  ],
)

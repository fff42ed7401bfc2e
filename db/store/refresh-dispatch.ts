import { and, eq, exists, inArray, isNull, type SQL, sql } from 'drizzle-orm'
import type { PgTable } from 'drizzle-orm/pg-core'
import type { ClaimState } from '../../shared/contracts/events.ts'
import { isFinal, STATES, type State } from '../../shared/contracts/phases.ts'
import { dispatchState } from '../../shared/lifecycle/dispatch-state.ts'
import { backlogs, children, claims, dispatches, leases, publications } from '../schema/index.ts'
import type { Change } from './change.ts'
import { compile, ID } from './prepare.ts'
import { only } from './sql.ts'

/** A dispatch is not final while one of its claims is in one of these states, unless that claim is stuck. */
const OPEN_CLAIM_STATES: ClaimState[] = ['wanted', 'held', 'releasing']

const ALL_STATES = sql.raw(`array['${STATES.join("','")}']`)

/**
 * It probes indexes and counts nothing, so its cost does not grow with the dispatch. A state is probed as the first from
 * there on in order: asked only whether one exists, Postgres expects an early match and reads the whole table.
 */
const selectFacts = compile((db) => {
  const any = (table: PgTable, ...conditions: SQL[]) =>
    exists(
      db
        .select({ one: sql`1` })
        .from(table)
        .where(and(...conditions)),
    ).mapWith(Boolean)
  const publication = (state: 'pending' | 'failed') =>
    sql<boolean>`(select p.state from ${publications} p where p.dispatch_id = ${ID} and p.state >= ${state}
      order by p.state limit 1) is not distinct from ${state}`
  return db
    .select({
      conversationId: dispatches.conversationId,
      state: dispatches.state,
      sealed: dispatches.sealed,
      cancelMode: dispatches.cancelMode,
      // What comes of a delegated task that did not complete is for its parent to say.
      childStates: sql<State[]>`array(select s from unnest(${ALL_STATES}) s where s = (
          select c.state from ${children} c where c.dispatch_id = ${ID} and c.state >= s
            and (c.level = 0 or c.state not in ('failed', 'cancelled')) order by c.state limit 1))`,
      hasLiveLease: any(leases, eq(leases.dispatchId, ID), isNull(leases.releasedAt)),
      hasPendingPublication: publication('pending'),
      hasFailedPublication: publication('failed'),
      hasOpenClaim: any(
        claims,
        eq(claims.dispatchId, ID),
        inArray(claims.state, OPEN_CLAIM_STATES),
        isNull(claims.stuck),
      ),
      backlog: backlogs.status,
    })
    .from(dispatches)
    .leftJoin(backlogs, eq(backlogs.dispatchId, dispatches.id))
    .where(eq(dispatches.id, ID))
})

/** Derives a dispatch's state again. */
export async function refreshDispatch(change: Change, id: string): Promise<void> {
  const { tx } = change
  const row = only(await selectFacts(tx, id))
  const state = dispatchState({
    ...row,
    cancelRequested: row.cancelMode !== null,
    hasFailedBacklog: Boolean(row.backlog?.error),
  })
  if (state === row.state || isFinal(row.state)) return
  await tx
    .update(dispatches)
    .set({ state, finishedAt: isFinal(state) ? change.now : null })
    .where(eq(dispatches.id, id))
  change.record(
    { conversationId: row.conversationId, dispatchId: id },
    { type: 'dispatch.changed', data: { state } },
  )
  if (isFinal(state)) change.wake({ queue: 'dispatches', id })
}

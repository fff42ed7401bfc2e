import { and, eq, inArray, isNull, sql } from 'drizzle-orm'
import { mayPass, needsOperator, pausedFor } from '../../shared/blockers.ts'
import { WAITING_STATES } from '../../shared/lifecycle.ts'
import { hideUrlCredentials } from '../../shared/text.ts'
import { children, dispatches } from '../schema/index.ts'
import type { Db } from '../store.ts'

/** The reasons for which open dispatches wait for a person, with one child for each. */
export async function listStandstills(db: Db) {
  const rows = await db
    .selectDistinctOn([children.dispatchId, sql`${children.blockedBy}::text`], {
      dispatchId: children.dispatchId,
      childId: children.id,
      state: children.state,
      blockedBy: children.blockedBy,
      question: children.question,
      repository: dispatches.repository,
    })
    .from(dispatches)
    .innerJoin(children, eq(children.dispatchId, dispatches.id))
    .where(and(isNull(dispatches.summarizedAt), inArray(children.state, [...WAITING_STATES])))
  const paused = await db
    .select({ dispatchId: dispatches.id, repository: dispatches.repository, pausedBy: dispatches.pausedBy })
    .from(dispatches)
    .where(
      and(
        isNull(dispatches.summarizedAt),
        isNull(dispatches.finishedAt),
        sql`${dispatches.pausedBy} is not null`,
      ),
    )
  return [
    ...paused.flatMap(({ pausedBy, ...row }) =>
      pausedBy ? { ...row, childId: null, question: null, blockedBy: pausedFor(pausedBy) } : [],
    ),
    ...rows.flatMap(({ state, blockedBy, ...row }) => {
      const isStuck =
        blockedBy &&
        blockedBy.resource !== 'failures' &&
        (state === 'queued' ? needsOperator(blockedBy) : !mayPass(blockedBy))
      return isStuck ? { ...row, blockedBy } : []
    }),
  ].map((row) => ({ ...row, repository: hideUrlCredentials(row.repository) }))
}

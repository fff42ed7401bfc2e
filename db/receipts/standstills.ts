import { and, eq, inArray, isNull, sql } from 'drizzle-orm'
import { isFinal, WAITING_STATES } from '../../shared/contracts/phases.ts'
import { needsOperator, needsPerson, pausedFor } from '../../shared/lifecycle/blockers.ts'
import { hideUrlCredentials } from '../../shared/text/text.ts'
import { children, dispatches } from '../schema/index.ts'
import { getDispatchRow } from '../store/rows.ts'
import type { Db } from '../store/store.ts'

/** The reasons for which open dispatches wait for a person, with one child for each. */
export async function listStandstills(db: Db) {
  const rows = await db
    .selectDistinctOn([children.dispatchId, sql`${children.blockedBy}::text`], {
      dispatchId: children.dispatchId,
      childId: children.id,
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
    ...rows.flatMap(({ blockedBy, ...row }) => {
      const isStuck = blockedBy && blockedBy.resource !== 'failures' && needsPerson(blockedBy)
      return isStuck ? { ...row, blockedBy } : []
    }),
  ].map((row) => ({ ...row, repository: hideUrlCredentials(row.repository) }))
}

/** Gives a check of whether a dispatch has ended, has work that `peer` may accept, or has newly come to need a person. */
export function watchForNews(db: Db, id: string, peer: string | undefined): () => Promise<boolean> {
  let known: Set<string> | undefined
  return async () => {
    const { phase, authors, blockedBy } = children
    const waiting = await db
      .select({ id: children.id, phase, authors, blockedBy })
      .from(children)
      .where(and(eq(children.dispatchId, id), eq(children.state, 'queued')))
    const stuck = waiting.flatMap(({ id, blockedBy }) => (blockedBy && needsOperator(blockedBy) ? id : []))
    known ??= new Set(stuck)
    return (
      stuck.some((id) => !known?.has(id)) ||
      waiting.some(({ phase, authors }) => phase === 'needs-acceptance' && !authors.includes(peer ?? '')) ||
      isFinal((await getDispatchRow(db, id)).state)
    )
  }
}

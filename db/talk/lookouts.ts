import { randomUUID } from 'node:crypto'
import { and, eq, gt, isNull, or, sql } from 'drizzle-orm'
import { DAY_MS } from '../../shared/units/calendar.ts'
import {
  claims,
  type DispatchRow,
  dispatches,
  type LookoutRow,
  lookouts,
  pullRequests,
} from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { ago, only } from '../store/sql.ts'
import type { Db } from '../store/store.ts'
import { keepSync } from '../sync-jobs/sync-jobs.ts'

/** For how long after its last dispatch a repository's comments are read, as for a `/oxfleet retry`. No older comment is obeyed. */
export const LISTENING_MS = 7 * DAY_MS

/** Sees to it that the repository of a dispatch is looked at. */
export async function keepLookout(
  change: Change,
  dispatch: Pick<DispatchRow, 'repository' | 'forgeRepository'>,
) {
  const { repository, forgeRepository } = dispatch
  if (!forgeRepository) return
  await change.tx
    .insert(lookouts)
    .values({ id: randomUUID(), forgeRepository, repository })
    .onConflictDoNothing()
  await keepSync(change, 'lookouts', (await getLookoutOf(change.tx, forgeRepository)).id)
}

export const getLookout = async (db: Db, id: string): Promise<LookoutRow> =>
  only(await db.select().from(lookouts).where(eq(lookouts.id, id)))

export const getLookoutOf = async (db: Db, forgeRepository: string): Promise<LookoutRow> =>
  only(await db.select().from(lookouts).where(eq(lookouts.forgeRepository, forgeRepository)))

export async function noteRead({ tx }: Change, id: string, readUntil: Date): Promise<void> {
  await tx.update(lookouts).set({ readUntil }).where(eq(lookouts.id, id))
}

const isLately = (forgeRepository: string) =>
  and(
    eq(dispatches.forgeRepository, forgeRepository),
    or(isNull(dispatches.finishedAt), gt(dispatches.finishedAt, ago(LISTENING_MS))),
  )

export const wasWorkedLately = async (db: Db, forgeRepository: string): Promise<boolean> =>
  (await db.select({ id: dispatches.id }).from(dispatches).where(isLately(forgeRepository)).limit(1)).length >
  0

/** The issues and pull requests on which somebody may speak to us. */
export async function listThreadNumbers(db: Db, forgeRepository: string): Promise<number[]> {
  const issues = db
    .select({ number: claims.issue })
    .from(claims)
    .innerJoin(dispatches, eq(dispatches.id, claims.dispatchId))
    .where(
      or(
        isLately(forgeRepository),
        and(eq(dispatches.forgeRepository, forgeRepository), eq(claims.state, 'delivered')),
      ),
    )
  const pulls = db
    .select({ number: sql<number>`(${pullRequests.link}->>'number')::int` })
    .from(pullRequests)
    .where(and(eq(pullRequests.forgeRepository, forgeRepository), eq(pullRequests.state, 'open')))
  return (await issues.union(pulls)).map(({ number }) => number)
}

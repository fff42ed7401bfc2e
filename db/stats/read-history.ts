import { count, desc, isNotNull, sql } from 'drizzle-orm'
import type { Candidate } from '../../shared/planning/select-profile.ts'
import { attempts } from '../schema/index.ts'
import type { Db } from '../store.ts'

const RECENT = 1000

export type History = ReadonlyMap<string, Candidate['history']>

/** How each profile did in the fleet's latest attempts. A quick failure says nothing of its latency. */
export async function readHistory(db: Db): Promise<History> {
  const recent = db
    .select({ profile: attempts.profile, accepted: attempts.accepted, ranMs: attempts.ranMs })
    .from(attempts)
    .where(isNotNull(attempts.accepted))
    .orderBy(desc(attempts.createdAt))
    .limit(RECENT)
    .as('recent')
  const rows = await db
    .select({
      profile: recent.profile,
      attempts: count(),
      errors: sql`count(*) filter (where not ${recent.accepted})`.mapWith(Number),
      meanMs: sql<number | null>`(avg(${recent.ranMs}) filter (where ${recent.accepted}))::float8`,
    })
    .from(recent)
    .groupBy(recent.profile)
  return new Map(rows.map(({ profile, ...history }) => [profile, history]))
}

import { count, gte, sql } from 'drizzle-orm'
import type { Act } from '../../shared/contracts/acts.ts'
import { acts } from '../schema/index.ts'
import type { Change, Subject } from '../store/change.ts'
import { uuids } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

/** Notes who a change is by. An answer or a message may be given again; any other repeat is not noted. */
export async function noteAct(change: Change, subject: Subject & { dispatchId: string }, did: Act['did']) {
  const { tx, by, now } = change
  if (!by) return
  const { dispatchId, childId } = subject
  const id = childId ?? dispatchId
  const last = (await readActs(tx, [id]))(id).at(-1)
  if (last?.did === did && last.by === by && !/answered|steered|rejected/.test(did)) return
  await tx.insert(acts).values({ dispatchId, childId, did, by, at: now })
  change.record(subject, { type: 'act.noted', data: { did, by } })
}

/** By the id of a child, or of a dispatch as a whole. */
export async function readActs(db: Db, ids: readonly string[]): Promise<(id: string) => Act[]> {
  const rows = await db
    .select()
    .from(acts)
    .where(sql`coalesce(${acts.childId}, ${acts.dispatchId}) = any(${uuids(ids)})`)
    .orderBy(acts.serial)
  const found = new Map<string, Act[]>()
  for (const { dispatchId, childId, did, by, at } of rows) {
    const id = childId ?? dispatchId
    found.set(id, [...(found.get(id) ?? []), { did, by, at: at.toISOString() }])
  }
  return (id) => found.get(id) ?? []
}

export const countActs = (db: Db, since: Date) =>
  db
    .select({ by: acts.by, did: acts.did, times: count() })
    .from(acts)
    .where(gte(acts.at, since))
    .groupBy(acts.by, acts.did)
    .orderBy(acts.by, sql`min(${acts.serial})`)

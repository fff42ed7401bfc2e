import { and, eq, inArray, lt, ne, notExists, sql } from 'drizzle-orm'
import { OPEN_LANDING_STATES } from '../../shared/contracts/landing.ts'
import { releaseBlobs } from '../checkpoints/blobs.ts'
import {
  checkpoints,
  children,
  dispatches,
  journal,
  landings,
  output,
  type PrunedPart,
  prunings,
  pullRequests,
} from '../schema/index.ts'
import { type Change, change, type Subject } from '../store/change.ts'
import { inChunks, isAmong } from '../store/sql.ts'
import type { Db, Store } from '../store/store.ts'

const BATCH = 20

interface Ended {
  dispatchId: string
  conversationId: string
}

export const wasPruned = async (db: Db, dispatchId: string, part: PrunedPart): Promise<boolean> =>
  (await db.$count(prunings, and(eq(prunings.dispatchId, dispatchId), eq(prunings.part, part)))) > 0

/** Takes one part from a batch of the dispatches that ended before a time. Gives whether there may be more. */
export async function pruneDispatches(store: Store, part: PrunedPart, before: Date): Promise<boolean> {
  const due = await listDue(store.db, part, before)
  for (const ended of due) {
    await change(store, [ended.conversationId], async (change) => {
      // It may have been resumed meanwhile, or pruned by another worker.
      if ((await listDue(change.tx, part, before, ended.dispatchId)).length === 0) return
      await change.tx.insert(prunings).values({ dispatchId: ended.dispatchId, part })
      const subjects = (await childrenOf(change.tx, ended)).map(({ id }) => ({ ...ended, childId: id }))
      if (part === 'checkpoints') await dropCheckpoints(change, subjects)
      else await dropEvents(change, ended, subjects, part)
    })
  }
  return due.length > 0
}

/** Resumes, retries and follow-ups build on each other's checkpoints. */
const isInUse = (before: Date) => sql`exists (
  select 1 from ${dispatches} kin where kin.root_id = "dispatches".root_id and (
    kin.summarized_at is null or kin.finished_at >= ${before.toISOString()}::timestamptz or exists (
      select 1 from ${children} c join ${pullRequests} p on p.id = c.pull_request_id
      where c.dispatch_id = kin.id and p.state = 'open') or exists (
      select 1 from ${children} c join ${landings} l on l.id = c.landing_id
      where c.dispatch_id = kin.id and l.state in ${OPEN_LANDING_STATES})))`

function listDue(db: Db, part: PrunedPart, before: Date, id?: string): Promise<Ended[]> {
  return db
    .select({ dispatchId: dispatches.id, conversationId: dispatches.conversationId })
    .from(dispatches)
    .where(
      and(
        id === undefined ? undefined : eq(dispatches.id, id),
        lt(dispatches.summarizedAt, before),
        notExists(
          db
            .select({ one: sql`1` })
            .from(prunings)
            .where(and(eq(prunings.dispatchId, dispatches.id), eq(prunings.part, part))),
        ),
        part === 'checkpoints' ? sql`not ${isInUse(before)}` : undefined,
      ),
    )
    .orderBy(dispatches.serial)
    .limit(BATCH)
}

const childrenOf = (db: Db, { dispatchId }: Ended) =>
  db.select({ id: children.id }).from(children).where(eq(children.dispatchId, dispatchId))

/** Each child's log is left with a notice that says so. */
async function dropEvents(
  change: Change,
  ended: Ended,
  subjects: readonly Subject[],
  part: 'journal' | 'output',
): Promise<void> {
  const table = { journal, output }[part]
  await change.tx
    .delete(table)
    .where(and(eq(table.dispatchId, ended.dispatchId), ne(table.type, 'host.notice')))
  const text = `Its ${part} has been removed, as retention.${part}Days says.`
  for (const subject of subjects) change.print(subject, { type: 'host.notice', data: { text } })
}

export async function dropCheckpoints(change: Change, subjects: readonly Required<Subject>[]): Promise<void> {
  const { tx } = change
  const { childId, bundle, conversation } = checkpoints
  const ids = subjects.map(({ childId }) => childId)
  const dropped = await tx
    .delete(checkpoints)
    .where(isAmong(childId, ids))
    .returning({ childId, bundle, conversation })
  const emptied = new Set(dropped.map(({ childId }) => childId))
  for (const subject of subjects.filter(({ childId }) => emptied.has(childId)))
    change.record(subject, { type: 'child.changed', data: { checkpoint: null } })
  for (const digests of inChunks(
    dropped.flatMap(({ bundle, conversation }) => [bundle, conversation ?? bundle]),
  ))
    await releaseBlobs(tx, digests)
}

/** Whether the dispatch, or one whose work it may build on, has lost its checkpoints. */
export async function hasLostWork(db: Db, { rootId }: { rootId: string }): Promise<boolean> {
  const kin = db.select({ id: dispatches.id }).from(dispatches).where(eq(dispatches.rootId, rootId))
  return (
    (await db.$count(prunings, and(inArray(prunings.dispatchId, kin), eq(prunings.part, 'checkpoints')))) > 0
  )
}

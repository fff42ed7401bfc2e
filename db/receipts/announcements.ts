import { randomUUID } from 'node:crypto'
import { and, eq, gte, notExists, sql } from 'drizzle-orm'
import type { News } from '../../shared/contracts/report.ts'
import { isPersonal } from '../../shared/lifecycle/blockers.ts'
import { summarize } from '../../shared/lifecycle/summarize.ts'
import { sha256 } from '../../shared/runtime/digest.ts'
import { announcements, dispatches } from '../schema/index.ts'
import { change } from '../store/change.ts'
import { isListed } from '../store/rows.ts'
import { ago, only } from '../store/sql.ts'
import type { Db, Store } from '../store/store.ts'
import { requestSync } from '../sync-jobs/sync-jobs.ts'
import { getDispatch } from './read-dispatches.ts'
import { listStandstills } from './standstills.ts'

/** A webhook that has just been configured is not told of the past. */
const RECENT_MS = 3_600_000

export const getAnnouncement = async (db: Db, id: string) =>
  only(await db.select().from(announcements).where(eq(announcements.id, id)))

async function listNews(db: Db): Promise<Map<string, News>> {
  const news = new Map<string, News>()
  const isTold = db
    .select({ one: sql`1` })
    .from(announcements)
    .where(eq(announcements.name, sql`${dispatches.id}::text`))
  const finished = await db
    .select({ id: dispatches.id })
    .from(dispatches)
    .where(and(gte(dispatches.finishedAt, ago(RECENT_MS)), isListed, notExists(isTold)))
  for (const { id } of finished) {
    const receipt = await getDispatch(db, id)
    const text = [summarize(receipt), receipt.backlog?.error?.message].filter(Boolean).join(' ')
    news.set(id, {
      event: 'dispatch.finished',
      dispatchId: id,
      childId: null,
      repository: receipt.repository,
      code: receipt.state,
      text,
    })
  }
  for (const { dispatchId, childId, repository, blockedBy, question } of await listStandstills(db)) {
    const { code, resource, limit, message } = blockedBy
    const name =
      question?.id ?? `${dispatchId} ${code} ${resource} ${resource === 'failures' ? sha256(message) : limit}`
    const text = `Dispatch ${dispatchId} ${question ? 'has a question' : 'needs you'}: ${message}`
    news.set(name, {
      event: 'dispatch.needs_person',
      dispatchId,
      childId: isPersonal(blockedBy) ? childId : null,
      repository,
      code,
      text,
    })
  }
  return news
}

/** Each question is announced, and each other reason once for its dispatch. */
export async function noteAnnouncements(store: Store): Promise<void> {
  const rows = [...(await listNews(store.db))].map(([name, news]) => ({ id: randomUUID(), name, news }))
  if (rows.length === 0) return
  await change(store, [], async (change) => {
    const added = await change.tx
      .insert(announcements)
      .values(rows)
      .onConflictDoNothing()
      .returning({ id: announcements.id })
    for (const { id } of added) await requestSync(change, 'webhooks', id)
  })
}

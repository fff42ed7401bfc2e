import { and, eq, gt, isNull, max, type SQL, sql } from 'drizzle-orm'
import { unionAll } from 'drizzle-orm/pg-core'
import { journal, output } from '../schema/index.ts'
import { compile } from '../store/prepare.ts'
import { ONE_MOMENT } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

/** What `read` finds at one moment, and the event after which a stream of the conversation goes on from there. */
export function asOfNow<T extends object>(db: Db, conversationId: string, read: (db: Db) => Promise<T>) {
  return db.transaction(async (tx) => {
    const last = async (table: typeof journal) => {
      const [row] = await tx
        .select({ id: max(table.id) })
        .from(table)
        .where(eq(table.conversationId, conversationId))
      return row?.id ?? 0
    }
    const [value, ...ids] = await Promise.all([read(tx), last(journal), last(output)])
    return { ...value, lastEventId: Math.max(...ids) }
  }, ONE_MOMENT)
}

export type StoredEvent = typeof journal.$inferSelect

/** A conversation's stream leaves out what its harnesses print; a dispatch's or a child's has it. */
export type StreamScope =
  { conversationId: string } | { dispatchId: string; childId?: string; hasOutput?: boolean }

const given = sql.placeholder

const compileFor = (within: (table: typeof journal) => SQL | undefined) => ({
  all: compile((db) => selectNext(db, within, true)),
  lifecycle: compile((db) => selectNext(db, within, false)),
})

const QUERIES = {
  conversation: compileFor((table) =>
    and(
      eq(table.conversationId, given('conversationId')),
      table === output ? isNull(table.childId) : undefined,
    ),
  ),
  dispatch: compileFor((table) => eq(table.dispatchId, given('dispatchId'))),
  child: compileFor((table) =>
    and(eq(table.dispatchId, given('dispatchId')), eq(table.childId, given('childId'))),
  ),
}

/**
 * The next events after `afterId`, as far as the one that passes `bytes`. Ids are drawn under the conversation's lock, so within any scope they commit
 * in order; and both tables are read in one statement, so a commit cannot fall between them.
 */
export async function readEvents(
  db: Db,
  scope: StreamScope,
  afterId: number,
  { limit, bytes }: { limit: number; bytes: number },
): Promise<{ events: StoredEvent[]; hasMore: boolean }> {
  const select =
    'dispatchId' in scope
      ? QUERIES[scope.childId ? 'child' : 'dispatch'][scope.hasOutput === false ? 'lifecycle' : 'all']
      : QUERIES.conversation.all
  const rows = await select(db, { ...scope, afterId, limit, bytes })
  return {
    events: rows.map(({ size, upTo, ...event }) => event),
    hasMore: rows.length === limit || (rows.at(-1)?.upTo ?? 0) >= bytes,
  }
}

function selectNext(db: Db, within: (table: typeof journal) => SQL | undefined, hasOutput: boolean) {
  const next = (table: typeof journal) =>
    db
      .select()
      .from(table)
      .where(and(within(table), gt(table.id, given('afterId'))))
      .orderBy(table.id)
      .limit(given('limit'))
  const found = (
    hasOutput ? unionAll(next(journal), next(output)).orderBy(sql`id`).limit(given('limit')) : next(journal)
  ).as('found')
  const { id, at, conversationId, dispatchId, childId, type, data } = found
  const size = sql`octet_length(${data}::text)`
  const weighed = db
    .select({
      ...{ id, at, conversationId, dispatchId, childId, type, data },
      size: size.mapWith(Number).as('size'),
      upTo: sql`sum(${size}) over (order by ${id})`.mapWith(Number).as('up_to'),
    })
    .from(found)
    .as('weighed')
  return db
    .select()
    .from(weighed)
    .where(sql`${weighed.upTo} - ${weighed.size} < ${given('bytes')}`)
    .orderBy(weighed.id)
}

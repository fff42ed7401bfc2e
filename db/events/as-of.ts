import { eq, max } from 'drizzle-orm'
import { journal, output } from '../schema/index.ts'
import type { Db } from '../store.ts'
import { ONE_MOMENT } from '../store.ts'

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

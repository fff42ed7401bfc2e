import { and, eq } from 'drizzle-orm'
import { isFinal } from '../../shared/lifecycle.ts'
import { children } from '../schema/index.ts'
import type { Db } from '../store.ts'
import { getDispatchRow } from './read-dispatches.ts'

/** Whether a dispatch has ended, or has evidence that waits to be accepted. */
export async function hasNews(db: Db, id: string): Promise<boolean> {
  const isOffered = and(
    eq(children.dispatchId, id),
    eq(children.state, 'queued'),
    eq(children.stage, 'acceptance'),
  )
  return isFinal((await getDispatchRow(db, id)).state) || (await db.$count(children, isOffered)) > 0
}

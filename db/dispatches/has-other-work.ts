import { and, isNull, ne } from 'drizzle-orm'
import { chores, dispatches } from '../schema/index.ts'
import type { Db } from '../store.ts'

/** Whether workers would find more to do than one repository's plain dispatches: another's, or a claim, a pull request or a VM. */
export async function hasOtherWork(db: Db, repository: string): Promise<boolean> {
  const counts = await Promise.all([
    db.$count(dispatches, and(isNull(dispatches.finishedAt), ne(dispatches.repository, repository))),
    db.$count(chores, ne(chores.queue, 'forge')),
  ])
  return counts.some((count) => count > 0)
}

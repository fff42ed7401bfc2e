import { and, isNull, ne } from 'drizzle-orm'
import { chores, dispatches } from '../schema/index.ts'
import type { Db } from '../store.ts'

export const hasOpenDispatchBeside = async (db: Db, repository: string): Promise<boolean> =>
  (await db.$count(dispatches, and(isNull(dispatches.finishedAt), ne(dispatches.repository, repository)))) > 0

/** Whether there is a claim, a pull request or a VM to look after, which workers cannot do without its config. */
export const hasOutsideDuties = async (db: Db): Promise<boolean> =>
  (await db.$count(chores, ne(chores.queue, 'forge'))) > 0

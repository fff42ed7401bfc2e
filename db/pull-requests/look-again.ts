import { eq } from 'drizzle-orm'
import { pullRequests } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { requestSync } from '../sync-jobs/sync-jobs.ts'

/** Has a pull request read from its forge now. Its other looks go by what is stored, which costs no request. */
export async function lookAgain(change: Change, id: string): Promise<void> {
  await change.tx.update(pullRequests).set({ version: null }).where(eq(pullRequests.id, id))
  await requestSync(change, 'pulls', id)
}

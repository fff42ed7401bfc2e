import { eq } from 'drizzle-orm'
import { children, dispatches, leases } from '../schema/index.ts'
import type { Db } from '../store.ts'

/** What the gateway needs to know about the lease that a key names. */
export async function findKeyHolder(db: Db, leaseId: string) {
  const [row] = await db
    .select({
      lease: leases,
      accountId: dispatches.accountId,
      capAccountId: children.capAccountId,
      profile: children.profile,
      model: leases.model,
      lanes: children.lanes,
    })
    .from(leases)
    .innerJoin(dispatches, eq(dispatches.id, leases.dispatchId))
    .innerJoin(children, eq(children.id, leases.childId))
    .where(eq(leases.id, leaseId))
  return row
}

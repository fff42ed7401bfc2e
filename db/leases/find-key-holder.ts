import { eq } from 'drizzle-orm'
import { compile, ID } from '../compile.ts'
import { children, dispatches, leases } from '../schema/index.ts'
import type { Db } from '../store.ts'

const selectHolder = compile((db) =>
  db
    .select({
      lease: leases,
      accountId: dispatches.accountId,
      capAccountId: children.capAccountId,
      taskId: children.taskId,
      profile: children.profile,
      model: leases.model,
      lanes: children.lanes,
    })
    .from(leases)
    .innerJoin(dispatches, eq(dispatches.id, leases.dispatchId))
    .innerJoin(children, eq(children.id, leases.childId))
    .where(eq(leases.id, ID)),
)

/** What the gateway needs to know about the lease that a key names. */
export const findKeyHolder = async (db: Db, leaseId: string) => (await selectHolder(db, leaseId)).at(0)

import { and, eq, gt, isNotNull, sql } from 'drizzle-orm'
import { addFault, isHostFault } from '../../shared/admission/host-health.ts'
import { hosts, type LeaseRow } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import type { Db } from '../store/store.ts'
import { findHost } from './read-hosts.ts'

/** Counts how a lease ended for or against its host. */
export async function noteOutcome({ tx, now }: Change, lease: LeaseRow): Promise<void> {
  const { hostId, outcome } = lease
  if (!hostId || !outcome) return
  if (outcome.kind === 'worked') {
    await tx
      .update(hosts)
      .set({ faults: null, restsUntil: null })
      .where(and(eq(hosts.id, hostId), isNotNull(hosts.faults)))
  } else if (isHostFault(outcome)) {
    const worse = addFault((await findHost(tx, hostId))?.faults ?? null, lease, now)
    if (worse) await tx.update(hosts).set(worse).where(eq(hosts.id, hostId))
  }
}

export const listRestingHosts = (db: Db) =>
  db
    .select({
      name: hosts.name,
      pool: hosts.pool,
      capabilities: hosts.capabilities,
      restsUntil: hosts.restsUntil,
    })
    .from(hosts)
    .where(and(eq(hosts.state, 'ready'), gt(hosts.restsUntil, sql`now()`)))
    .orderBy(hosts.restsUntil)

import { and, eq, gt, isNull, lte, ne, or, sql } from 'drizzle-orm'
import type { ReadyHost } from '../../shared/admission/snapshot.ts'
import type { HostView } from '../../shared/contracts/fleet.ts'
import type { Page, PageRequest } from '../../shared/contracts/http.ts'
import { type HostRow, hosts, type LeaseRow, leases } from '../schema/index.ts'
import { ago, toPage } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

/** Hosts that take leases, unless they have a shortage. One that has missed a heartbeat gets no more, well before it counts as lost. */
export function listReadyHosts(db: Db, seenWithinMs: number): Promise<ReadyHost[]> {
  return db
    .select({
      id: hosts.id,
      name: hosts.name,
      shortage: hosts.shortage,
      pool: hosts.pool,
      slots: hosts.slots,
      capabilities: hosts.capabilities,
      sandboxProblem: hosts.sandboxProblem,
      used: db.$count(leases, and(eq(leases.hostId, hosts.id), isNull(leases.releasedAt))),
    })
    .from(hosts)
    .where(
      and(
        eq(hosts.state, 'ready'),
        gt(hosts.seenAt, ago(seenWithinMs)),
        or(isNull(hosts.restsUntil), lte(hosts.restsUntil, sql`now()`)),
      ),
    )
    .orderBy(hosts.serial)
}

export async function findHost(db: Db, id: string): Promise<HostRow | undefined> {
  const [row] = await db.select().from(hosts).where(eq(hosts.id, id))
  return row
}

export function listHostLeases(db: Db, hostId: string): Promise<LeaseRow[]> {
  return db
    .select()
    .from(leases)
    .where(and(eq(leases.hostId, hostId), isNull(leases.releasedAt)))
    .orderBy(leases.serial)
}

export async function listHosts(db: Db, page: PageRequest): Promise<Page<HostView>> {
  const rows = await db
    .select()
    .from(hosts)
    .where(and(ne(hosts.state, 'gone'), gt(hosts.serial, page.cursor ?? 0)))
    .orderBy(hosts.serial)
    .limit(page.limit + 1)
  return toPage(
    rows,
    page,
    ({ serial }) => serial,
    ({ serial, seenAt, credentialId, faults, restsUntil, ...host }) => ({
      ...host,
      restsUntil: restsUntil && restsUntil > new Date() ? restsUntil.toISOString() : null,
      seenAt: seenAt.toISOString(),
    }),
  )
}

import { and, eq, inArray, isNull, ne, sql } from 'drizzle-orm'
import { findShortage } from '../../shared/admission/host-health.ts'
import type { Pool } from '../../shared/config/pools.ts'
import type { PollRequest } from '../../shared/contracts/host-protocol.ts'
import { releaseLease } from '../leases/leases.ts'
import { type HostRow, hosts, installation, leases } from '../schema/index.ts'
import { change } from '../store/change.ts'
import { getLease } from '../store/rows.ts'
import { ago, span } from '../store/sql.ts'
import type { Db, Store } from '../store/store.ts'

export async function joinHost(
  store: Store,
  host: Omit<HostRow, 'serial' | 'state' | 'seenAt' | 'faults' | 'restsUntil'>,
): Promise<void> {
  await store.db
    .insert(hosts)
    .values({ ...host, state: 'ready' })
    .onConflictDoNothing()
  store.queues.wake([{ queue: 'admission' }])
}

/** A host that was lost is ready again, though its old leases stay fenced. False when the host is unknown or gone. */
export async function noteHeartbeat(
  { db, queues }: Store,
  id: string,
  { draining, vitals }: PollRequest,
  pools: readonly Pool[],
): Promise<boolean> {
  const [host] = await db
    .update(hosts)
    .set({
      seenAt: sql`now()`,
      // A poll that was sent before the host began to drain may arrive after one that says so.
      state: draining ? 'draining' : sql`replace(${hosts.state}, 'lost', 'ready')`,
      vitals,
    })
    .where(and(eq(hosts.id, id), ne(hosts.state, 'gone')))
    .returning()
  const pool = pools.find(({ name }) => name === host?.pool)
  if (host && pool && vitals) {
    const shortage = findShortage(vitals, pool, host.shortage)
    if (shortage !== host.shortage) {
      await db.update(hosts).set({ shortage }).where(eq(hosts.id, id))
      queues.wake([{ queue: 'admission' }])
    }
  }
  return host !== undefined
}

export async function retireHost(store: Store, id: string): Promise<void> {
  await store.db.update(hosts).set({ state: 'gone' }).where(eq(hosts.id, id))
  await fenceStrandedLeases(store)
}

/** An API instance says that it could take a heartbeat. A gap longer than `gapMs` was an outage. */
export async function noteListening(db: Db, gapMs: number): Promise<void> {
  const { listeningAt, listeningSince } = installation
  await db.update(installation).set({
    listeningSince: sql`case when ${listeningAt} < ${ago(gapMs)} then now() else ${listeningSince} end`,
    listeningAt: sql`now()`,
  })
}

/** Marks the hosts that stayed silent for `timeoutMs` while an API was there to hear them. */
export async function markLostHosts(db: Db, timeoutMs: number): Promise<string[]> {
  const { listeningAt, listeningSince } = installation
  const silence = sql`(select ${listeningAt} - greatest(${listeningSince}, ${hosts.seenAt}) from ${installation})`
  const rows = await db
    .update(hosts)
    .set({ state: 'lost' })
    .where(and(inArray(hosts.state, ['ready', 'draining']), sql`${silence} > ${span(timeoutMs)}`))
    .returning({ name: hosts.name })
  return rows.map(({ name }) => name)
}

/** Releases every lease that is still granted to a host that is lost or gone. */
export async function fenceStrandedLeases(store: Store): Promise<void> {
  const stranded = await store.db
    .select({ id: leases.id, conversationId: leases.conversationId })
    .from(leases)
    .innerJoin(hosts, eq(hosts.id, leases.hostId))
    .where(and(isNull(leases.releasedAt), inArray(hosts.state, ['lost', 'gone'])))
  if (stranded.length > 0) await fenceLeases(store, stranded)
}

export async function fenceLeases(store: Store, stranded: readonly { id: string; conversationId: string }[]) {
  await change(
    store,
    stranded.map(({ conversationId }) => conversationId),
    async (change) => {
      for (const { id } of stranded) {
        const lease = await getLease(change.tx, id)
        if (lease.state === 'granted') await releaseLease(change, lease, 'host_lost')
      }
    },
  )
}

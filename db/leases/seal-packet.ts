import { and, desc, eq, isNotNull, isNull } from 'drizzle-orm'
import type { Packet } from '../../shared/contracts/packet.ts'
import { type LeaseRow, leases } from '../schema/index.ts'
import { change } from '../store/change.ts'
import { getLease } from '../store/rows.ts'
import type { Db, Store } from '../store/store.ts'
import { releaseLease } from './leases.ts'

/** A lease has one packet, however often it is handed over. Gives that one, or nothing when it says to wait. */
export async function sealPacket(store: Store, lease: LeaseRow, draft: Packet): Promise<Packet | undefined> {
  const { db } = store
  const [row] = await db
    .update(leases)
    .set({ packet: draft })
    .where(and(eq(leases.id, lease.id), isNull(leases.packet)))
    .returning({ id: leases.id })
  const packet = row ? draft : (await getLease(db, lease.id)).packet
  if (packet && packet.decision !== 'wait') return packet
  await change(store, [lease.conversationId], async (change) => {
    const now = await getLease(change.tx, lease.id)
    if (now.state === 'granted') await releaseLease(change, now, 'given_back')
  })
  return undefined
}

export async function findLatestPacket(db: Db, childId: string): Promise<Packet | undefined> {
  const [row] = await db
    .select({ packet: leases.packet })
    .from(leases)
    .where(and(eq(leases.childId, childId), isNotNull(leases.packet)))
    .orderBy(desc(leases.generation))
    .limit(1)
  return row?.packet ?? undefined
}

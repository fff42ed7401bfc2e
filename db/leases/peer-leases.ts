import { and, eq, isNotNull, isNull, lte, notExists, or, sql } from 'drizzle-orm'
import { findProfile, PLAIN_PROFILE } from '../../shared/config/profiles.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { PeerLease } from '../../shared/contracts/peers.ts'
import { attempts, type LeaseRow, leases, tokens } from '../schema/index.ts'
import { type Change, change } from '../store/change.ts'
import { getChildRow, getLease } from '../store/rows.ts'
import { only } from '../store/sql.ts'
import type { Db, Store } from '../store/store.ts'
import { releaseLease, staleGeneration } from './leases.ts'

/** A lease that has run out is fenced from that moment, before any sweep has seen it. */
export const isHeld = ({ state, expiresAt }: LeaseRow, now: Date): boolean =>
  state === 'granted' && expiresAt !== null && expiresAt > now

/** No renewal takes a lease past its profile's deadline. */
export function expiryOf(
  lease: LeaseRow,
  profile: string,
  ttlSeconds: number,
  config: Config,
  now: Date,
): Date {
  const { deadlineSeconds } = findProfile(config, profile) ?? PLAIN_PROFILE
  return new Date(
    Math.min(now.getTime() + ttlSeconds * 1000, lease.createdAt.getTime() + deadlineSeconds * 1000),
  )
}

/** A change that only the holder of a live lease may make. */
export const whileHeld = <T>(
  store: Store,
  known: LeaseRow,
  work: (change: Change, lease: LeaseRow) => Promise<T>,
): Promise<T> =>
  change(store, [known.conversationId], async (change) => {
    const lease = await getLease(change.tx, known.id)
    if (!isHeld(lease, new Date())) throw staleGeneration(lease.generation)
    return work(change, lease)
  })

export const renewLease = (store: Store, known: LeaseRow, ttlSeconds: number, config: Config) =>
  whileHeld(store, known, async ({ tx, now }, lease) => {
    const expiresAt = expiryOf(lease, (await getChildRow(tx, lease.childId)).profile, ttlSeconds, config, now)
    await tx.update(leases).set({ expiresAt }).where(eq(leases.id, lease.id))
  })

export async function giveBack(store: Store, known: LeaseRow): Promise<void> {
  if (known.stopReason === 'given_back') return
  await whileHeld(store, known, (change, lease) => releaseLease(change, lease, 'given_back'))
}

/** Releases the peers' leases that have run out, or whose peer has no token any more. */
export async function expirePeerLeases(store: Store): Promise<void> {
  const hasToken = and(eq(tokens.kind, 'peer'), eq(tokens.name, leases.peer), isNull(tokens.revokedAt))
  const listOver = (db: Db) =>
    db
      .select()
      .from(leases)
      .where(
        and(
          isNull(leases.releasedAt),
          isNotNull(leases.peer),
          or(
            lte(leases.expiresAt, new Date()),
            notExists(db.select({ one: sql`1` }).from(tokens).where(hasToken)),
          ),
        ),
      )
  const locked = (await listOver(store.db)).map(({ conversationId }) => conversationId)
  if (locked.length === 0) return
  await change(store, locked, async (change) => {
    for (const lease of await listOver(change.tx)) {
      if (locked.includes(lease.conversationId)) await releaseLease(change, lease, 'expired')
    }
  })
}

export async function readPeerLease(db: Db, id: string): Promise<PeerLease> {
  const lease = await getLease(db, id)
  const { childId, generation } = lease
  const { state } = await getChildRow(db, childId)
  const { evidence, error } = only(await db.select().from(attempts).where(eq(attempts.id, lease.attemptId)))
  const held = isHeld(lease, new Date())
  // An attempt outlasts a lease that returned nothing, and its evidence may then be another lease's.
  const isOwn = lease.outcome !== null && Boolean(evidence?.binding)
  const status = lease.stopReason === 'cancelled' || lease.outcome ? 'cancelled' : 'missing'
  const none = { status, agent: lease.peer, binding: null, artifact: null, decidedBy: null } as const
  return {
    ...{ leaseId: id, childId, generation, isHeld: held, state },
    expiresAt: held ? (lease.expiresAt?.toISOString() ?? null) : null,
    evidence: isOwn ? evidence : held || (lease.outcome && state !== 'cancelled') ? null : none,
    error: isOwn ? error : null,
  }
}

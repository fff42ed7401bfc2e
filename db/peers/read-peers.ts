import { and, eq, isNull, sql } from 'drizzle-orm'
import { alias } from 'drizzle-orm/pg-core'
import { isDormant } from '../../shared/admission/peers.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { PeerView } from '../../shared/contracts/peers.ts'
import { children, dependencies, leases, type TokenRow, tokens } from '../schema/index.ts'
import type { Db } from '../store.ts'

export const listPeerRows = (db: Db): Promise<TokenRow[]> =>
  db
    .select()
    .from(tokens)
    .where(and(eq(tokens.kind, 'peer'), isNull(tokens.revokedAt)))
    .orderBy(tokens.name)

export async function listPeers(db: Db, config: Config, now: Date): Promise<PeerView[]> {
  const [peers, held] = await Promise.all([
    listPeerRows(db),
    db.select({ peer: leases.peer }).from(leases).where(isNull(leases.releasedAt)),
  ])
  return peers.map(({ id, name, capabilities, repositories, seenAt }) => ({
    ...{ id, name, capabilities, repositories },
    state: isDormant({ seenAt }, config, now) ? 'dormant' : 'active',
    leases: held.filter(({ peer }) => peer === name).length,
    seenAt: seenAt?.toISOString() ?? null,
  }))
}

export async function notePeerSeen(db: Db, id: string): Promise<void> {
  await db.update(tokens).set({ seenAt: new Date() }).where(eq(tokens.id, id))
}

/** For each child, the peers that worked on each of its dependencies. */
export async function readAuthors(db: Db, childIds: string[]): Promise<Map<string, string[][]>> {
  const found = new Map(childIds.map((id): [string, string[][]] => [id, []]))
  if (childIds.length === 0) return found
  const needed = alias(children, 'needed')
  const rows = await db
    .select({ childId: dependencies.childId, authors: needed.authors })
    .from(dependencies)
    .innerJoin(needed, eq(needed.id, dependencies.dependsOnId))
    .where(sql`${dependencies.childId} = any(${sql.param(childIds)}::text[]::uuid[])`)
  for (const { childId, authors } of rows) found.get(childId)?.push(authors)
  return found
}

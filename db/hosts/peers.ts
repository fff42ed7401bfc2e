import { and, eq, isNull, sql } from 'drizzle-orm'
import { isDormant } from '../../shared/admission/peers.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { DispatchRequest } from '../../shared/contracts/dispatch-request.ts'
import { suggest } from '../../shared/contracts/parse.ts'
import type { PeerView } from '../../shared/contracts/peers.ts'
import { invalidFields } from '../../shared/errors/errors.ts'
import { children, dependencies, leases, type TokenRow, tokens } from '../schema/index.ts'
import { uuids } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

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

/** For each child, the peers that worked on each of its dependencies, and for a review on theirs too. */
export async function readAuthors(
  db: Db,
  childIds: string[],
  reviewIds: string[],
): Promise<Map<string, string[][]>> {
  const found = new Map(childIds.map((id): [string, string[][]] => [id, []]))
  if (childIds.length === 0) return found
  const rows = await db.execute<{ root: string; authors: string[] }>(sql`
    with recursive below as (
      select child_id as root, depends_on_id as id, true as is_direct from ${dependencies}
      where child_id = any(${uuids(childIds)})
      union
      select root, depends_on_id, false from below join ${dependencies} on child_id = below.id
      where root = any(${uuids(reviewIds)})
    )
    select root, authors from below join ${children} using (id) order by is_direct desc`)
  for (const { root, authors } of rows) found.get(root)?.push(authors)
  return found
}

/** A name that is misspelt would exclude nobody. */
export async function checkPeerNames(
  db: Db,
  { coordinator, tasks = [] }: Pick<DispatchRequest, 'coordinator' | 'tasks'>,
) {
  const named = [
    ...(coordinator ? [{ field: 'coordinator', name: coordinator }] : []),
    ...tasks.flatMap(({ excludedAgents = [] }, index) =>
      excludedAgents.map((name) => ({ field: `tasks[${index}].excludedAgents`, name })),
    ),
  ]
  const known = named.length > 0 ? (await listPeerRows(db)).map(({ name }) => name) : []
  const problems = named.flatMap(({ field, name }) =>
    known.includes(name) ? [] : { field, message: `there is no peer "${name}"${suggest(name, known)}` },
  )
  if (problems.length > 0) throw invalidFields('invalid_request', problems)
}

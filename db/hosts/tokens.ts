import { randomBytes, randomUUID } from 'node:crypto'
import { and, desc, eq, isNull, lt, sql } from 'drizzle-orm'
import type { TokenView } from '../../shared/contracts/fleet.ts'
import type { Page, PageRequest } from '../../shared/contracts/http.ts'
import { notFound, OxfleetError } from '../../shared/errors/errors.ts'
import { sha256 } from '../../shared/runtime/digest.ts'
import { hideUrlCredentials } from '../../shared/text/text.ts'
import { expirePeerLeases } from '../leases/peer-leases.ts'
import { hosts, type TokenRow, tokens } from '../schema/index.ts'
import { toPage } from '../store/sql.ts'
import type { Db, Store } from '../store/store.ts'
import { fenceStrandedLeases } from './membership.ts'

const toView = ({ id, kind, name, pool, isReadOnly, createdAt, revokedAt }: TokenRow): TokenView => ({
  ...{ id, kind, name, pool, isReadOnly },
  createdAt: createdAt.toISOString(),
  revokedAt: revokedAt?.toISOString() ?? null,
})

type NewToken = Pick<
  typeof tokens.$inferInsert,
  'kind' | 'name' | 'pool' | 'capabilities' | 'repositories' | 'isReadOnly'
>

const PREFIXES = { host: 'oxh', peer: 'oxp', user: 'oxu' }

/** Only its digest is stored, so this is the one time that the token can be shown. */
export async function mintToken(db: Db, fields: NewToken) {
  const token = `${PREFIXES[fields.kind]}_${randomBytes(24).toString('hex')}`
  const [row] = await db
    .insert(tokens)
    .values({
      id: randomUUID(),
      digest: sha256(token),
      ...fields,
      repositories: fields.repositories?.map(hideUrlCredentials),
    })
    .onConflictDoNothing()
    .returning()
  if (row) return { ...toView(row), token }
  const message = `The ${fields.kind} "${fields.name}" has a token already. Revoke it to mint another.`
  throw new OxfleetError(fields.kind === 'user' ? 'user_exists' : 'peer_exists', message)
}

export async function findToken(db: Db, token: string): Promise<TokenRow | undefined> {
  const [row] = await db
    .select()
    .from(tokens)
    .where(eq(tokens.digest, sha256(token)))
  return row
}

export async function findTokenById(db: Db, id: string): Promise<TokenRow | undefined> {
  const [row] = await db.select().from(tokens).where(eq(tokens.id, id))
  return row
}

/** Newest first. */
export async function listTokens(db: Db, page: PageRequest): Promise<Page<TokenView>> {
  const rows = await db
    .select()
    .from(tokens)
    .where(page.cursor === undefined ? undefined : lt(tokens.serial, page.cursor))
    .orderBy(desc(tokens.serial))
    .limit(page.limit + 1)
  return toPage(rows, page, ({ serial }) => serial, toView)
}

/** Its hosts or its peer's leases are gone at once, and their children go on elsewhere from their last checkpoints. */
export async function revokeToken(store: Store, id: string): Promise<TokenView> {
  const { db } = store
  await db
    .update(tokens)
    .set({ revokedAt: sql`now()` })
    .where(and(eq(tokens.id, id), isNull(tokens.revokedAt)))
  const row = await findTokenById(db, id)
  if (!row) throw notFound('token', id)
  await db.update(hosts).set({ state: 'gone' }).where(eq(hosts.credentialId, id))
  await fenceStrandedLeases(store)
  await expirePeerLeases(store)
  return toView(row)
}

import { randomBytes, randomUUID } from 'node:crypto'
import { and, desc, eq, isNull, lt, sql } from 'drizzle-orm'
import type { TokenView } from '../../shared/contracts/fleet.ts'
import type { Page, PageRequest } from '../../shared/contracts/receipts.ts'
import { sha256 } from '../../shared/digest.ts'
import { notFound } from '../../shared/errors.ts'
import { toPage } from '../page.ts'
import { hosts, tokens } from '../schema/index.ts'
import { type Db, only, type Store } from '../store.ts'
import { fenceStrandedLeases } from './membership.ts'

const toView = ({ id, kind, name, pool, createdAt, revokedAt }: typeof tokens.$inferSelect): TokenView => ({
  ...{ id, kind, name, pool },
  createdAt: createdAt.toISOString(),
  revokedAt: revokedAt?.toISOString() ?? null,
})

/** Only its digest is stored, so this is the one time that the token can be shown. */
export async function mintToken(db: Db, fields: Pick<TokenView, 'kind' | 'name' | 'pool'>) {
  const token = `oxh_${randomBytes(24).toString('hex')}`
  const row = only(
    await db
      .insert(tokens)
      .values({ id: randomUUID(), digest: sha256(token), ...fields })
      .returning(),
  )
  return { ...toView(row), token }
}

export async function findToken(db: Db, token: string): Promise<TokenView | undefined> {
  const [row] = await db
    .select()
    .from(tokens)
    .where(eq(tokens.digest, sha256(token)))
  return row && toView(row)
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

/** Its hosts are gone at once, and their children go on elsewhere from their last checkpoints. */
export async function revokeToken(store: Store, id: string): Promise<TokenView> {
  const { db } = store
  await db
    .update(tokens)
    .set({ revokedAt: sql`now()` })
    .where(and(eq(tokens.id, id), isNull(tokens.revokedAt)))
  const [row] = await db.select().from(tokens).where(eq(tokens.id, id))
  if (!row) throw notFound('token', id)
  await db.update(hosts).set({ state: 'gone' }).where(eq(hosts.credentialId, id))
  await fenceStrandedLeases(store)
  return toView(row)
}

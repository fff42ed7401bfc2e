import { and, eq, inArray, lt, notExists, type SQL, sql } from 'drizzle-orm'
import type { PgColumn } from 'drizzle-orm/pg-core'
import { notFound } from '../../shared/errors/errors.ts'
import { digestOf } from '../../shared/runtime/digest.ts'
import { blobs, checkpoints, dispatches } from '../schema/index.ts'
import type { Db } from '../store/store.ts'

export async function putBlob(db: Db, content: Buffer): Promise<string> {
  const digest = digestOf(content)
  await db
    .insert(blobs)
    .values({ digest, content })
    .onConflictDoUpdate({ target: blobs.digest, set: { storedAt: sql`now()` } })
  return digest
}

export async function getBlob(db: Db, digest: string): Promise<Buffer> {
  const [row] = await db.select().from(blobs).where(eq(blobs.digest, digest))
  if (!row) throw notFound('blob', digest)
  return row.content
}

async function deleteUnused(db: Db, among: SQL): Promise<void> {
  const unusedBy = (column: PgColumn) =>
    notExists(db.select({ one: sql`1` }).from(column.table).where(eq(column, blobs.digest)))
  const users = [checkpoints.bundle, checkpoints.conversation, dispatches.snapshotDigest]
  await db.delete(blobs).where(and(among, ...users.map(unusedBy)))
}

export const releaseBlobs = (db: Db, digests: string[]) => deleteUnused(db, inArray(blobs.digest, digests))

/** Uploads whose checkpoint never followed, because their host died in between. */
export const collectStrayBlobs = (db: Db) =>
  deleteUnused(db, lt(blobs.storedAt, sql`now() - interval '1 day'`))

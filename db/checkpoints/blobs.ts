import { eq, inArray, lt, type SQL, sql } from 'drizzle-orm'
import { readLink } from '../../shared/contracts/blob-chain.ts'
import { notFound } from '../../shared/errors/errors.ts'
import { digestOf } from '../../shared/runtime/digest.ts'
import { blobs, checkpoints, dispatches } from '../schema/index.ts'
import type { Db } from '../store/store.ts'

export async function putBlob(db: Db, content: Buffer): Promise<string> {
  const digest = digestOf(content)
  await db
    .insert(blobs)
    .values({ digest, content, base: readLink(content).base })
    .onConflictDoUpdate({ target: blobs.digest, set: { storedAt: sql`now()` } })
  return digest
}

export async function getBlob(db: Db, digest: string): Promise<Buffer> {
  const [row] = await db.select().from(blobs).where(eq(blobs.digest, digest))
  if (!row) throw notFound('blob', digest)
  return row.content
}

/** Along with each goes what it continues, as far back as nothing else uses that. */
async function deleteUnused(db: Db, among: SQL): Promise<void> {
  const isUnused = (butBy: SQL) => sql`
    not exists (select 1 from ${checkpoints} where bundle = blobs.digest) and
    not exists (select 1 from ${checkpoints} where conversation = blobs.digest) and
    not exists (select 1 from ${dispatches} where snapshot_digest = blobs.digest) and
    not exists (select 1 from ${blobs} later where later.base = blobs.digest and later.digest <> ${butBy})`
  await db.execute(sql`
    with recursive unused as (
      select digest, base from ${blobs} where ${among} and ${isUnused(sql`''`)}
      union all
      select blobs.digest, blobs.base from unused join ${blobs} on blobs.digest = unused.base
      where ${isUnused(sql`unused.digest`)})
    delete from ${blobs} where digest = any(array(select digest from unused))`)
}

export const releaseBlobs = (db: Db, digests: string[]) => deleteUnused(db, inArray(blobs.digest, digests))

/** Uploads whose checkpoint never followed, because their host died in between. */
export const collectStrayBlobs = (db: Db) =>
  deleteUnused(db, lt(blobs.storedAt, sql`now() - interval '1 day'`))

import { eq } from 'drizzle-orm'
import type { CheckpointManifest } from '../../shared/contracts/host-protocol.ts'
import { type Mirror, type Mirrors, repositoryKey } from '../../shared/git/mirror.ts'
import { type CheckpointRow, checkpoints, type DispatchRow } from '../schema/index.ts'
import type { Db } from '../store.ts'
import { getBlob } from './blobs.ts'

type Source = Pick<DispatchRow, 'repository' | 'baseCommit'>

export async function findCheckpoint(db: Db, childId: string): Promise<CheckpointRow | undefined> {
  const [row] = await db.select().from(checkpoints).where(eq(checkpoints.childId, childId))
  return row
}

/** This process's mirror of the dispatch's repository, with the base commit in it. */
export async function restoreBase(mirrors: Mirrors, source: Source): Promise<Mirror> {
  const mirror = mirrors.get(repositoryKey(source.repository))
  await mirror.fetch(source.repository, source.baseCommit)
  return mirror
}

/** The same, with a checkpoint's commits too. Work travels through Postgres, so roles need share no disk. */
export async function restoreWork(
  db: Db,
  mirrors: Mirrors,
  source: Source,
  manifest: CheckpointManifest,
): Promise<Mirror> {
  const mirror = await restoreBase(mirrors, source)
  await mirror.unbundle(manifest.bundle, () => getBlob(db, manifest.bundle))
  return mirror
}

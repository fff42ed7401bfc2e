import { eq, sql } from 'drizzle-orm'
import { readLink } from '../../shared/contracts/blob-chain.ts'
import { makeBundle, splitBundle } from '../../shared/git/bundle.ts'
import type { Mirror, Mirrors } from '../../shared/git/mirror.ts'
import { type CheckpointRow, type ChildRow, checkpoints, children, dispatches } from '../schema/index.ts'
import { compile, ID } from '../store/prepare.ts'
import { getTask } from '../store/rows.ts'
import { only } from '../store/sql.ts'
import type { Db } from '../store/store.ts'
import { getBlob } from './blobs.ts'

const selectSource = compile((db) =>
  db
    .select({
      dispatchId: dispatches.id,
      repository: dispatches.repository,
      baseCommit: sql<string>`coalesce(${children.baseCommit}, ${dispatches.baseCommit})`,
      issue: children.issue,
      followsUp: dispatches.followsUp,
    })
    .from(children)
    .innerJoin(dispatches, eq(dispatches.id, children.dispatchId))
    .where(eq(children.id, ID)),
)

type Source = Record<'dispatchId' | 'repository' | 'baseCommit' | 'trustedCommit', string> &
  Pick<ChildRow, 'issue'>

/** Where a child's work begins. A follow-up begins at a harness's work, so its `trustedCommit` is the first child's base. */
export async function getSource(db: Db, childId: string): Promise<Source> {
  const { followsUp, ...source } = only(await selectSource(db, childId))
  return { ...source, trustedCommit: (followsUp ? await getSource(db, followsUp) : source).baseCommit }
}

const selectCheckpoint = compile((db) => db.select().from(checkpoints).where(eq(checkpoints.childId, ID)))

export async function findCheckpoint(db: Db, childId: string): Promise<CheckpointRow | undefined> {
  const [row] = await selectCheckpoint(db, childId)
  return row
}

/** For a child that may be running: its next checkpoint deletes this one, perhaps as it is being read. The next is then read instead. */
export async function followHead<T>(
  db: Db,
  head: CheckpointRow,
  read: (head: CheckpointRow) => Promise<T>,
): Promise<T> {
  try {
    return await read(head)
  } catch (error) {
    const next = await findCheckpoint(db, head.childId)
    if (!next || next.bundle === head.bundle) throw error
    return followHead(db, next, read)
  }
}

/** This process's mirror of the child's repository, with the commits that it starts from. */
export async function restoreBase(db: Db, mirrors: Mirrors, childId: string): Promise<Mirror> {
  const { repository, baseCommit, trustedCommit, issue } = await getSource(db, childId)
  const mirror = mirrors.of(repository)
  const tips = issue ? (await getTask(db, childId)).tips : undefined
  for (const commit of [baseCommit, trustedCommit, ...Object.values(tips ?? {})])
    await mirror.fetch(repository, commit)
  return mirror
}

/** The same, with a checkpoint's commits too. Work travels through Postgres, so roles need share no disk. */
export async function restoreWork(
  db: Db,
  mirrors: Mirrors,
  { childId, manifest }: CheckpointRow,
): Promise<Mirror> {
  const mirror = await restoreBase(db, mirrors, childId)
  await mirror.unbundle(manifest.bundle, (digest) => getBlob(db, digest))
  return mirror
}

/** A checkpoint's files as one bundle, however they are stored. */
export async function readBundle(db: Db, mirrors: Mirrors, work: CheckpointRow): Promise<Buffer> {
  const { base, content } = readLink(await getBlob(db, work.manifest.bundle))
  if (!base) return content
  const { baseCommit } = await getSource(db, work.childId)
  return makeBundle(await restoreWork(db, mirrors, work), baseCommit, splitBundle(content).refs)
}

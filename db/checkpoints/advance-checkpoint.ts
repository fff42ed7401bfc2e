import { inArray } from 'drizzle-orm'
import type { CheckpointManifest } from '../../shared/contracts/host-protocol.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import type { PackedFiles } from '../../shared/git/pack-files.ts'
import { digestOfJson } from '../../shared/runtime/digest.ts'
import { blobs, checkpoints, type LeaseRow } from '../schema/index.ts'
import type { Change, Subject } from '../store/change.ts'
import { putBlob, releaseBlobs } from './blobs.ts'
import { findCheckpoint } from './restore-work.ts'

const blobsOf = ({ bundle, conversation }: CheckpointManifest) =>
  conversation ? [bundle, conversation] : [bundle]

/** Compare-and-swap on the parent. The caller has checked the lease's generation. */
export async function advanceCheckpoint(
  change: Change,
  lease: LeaseRow,
  parent: string | null,
  manifest: CheckpointManifest,
): Promise<void> {
  const { tx } = change
  const refuse = (message: string) => new OxfleetError('checkpoint_conflict', message)
  const head = await findCheckpoint(tx, lease.childId)
  if ((head?.digest ?? null) !== parent) throw refuse("The checkpoint's parent is not the computer's head.")
  const needed = blobsOf(manifest)
  if ((await tx.$count(blobs, inArray(blobs.digest, needed))) < needed.length) {
    throw refuse('The checkpoint names a blob that was not uploaded.')
  }
  await setHead(change, lease, manifest)
  if (head) await releaseBlobs(tx, blobsOf(head.manifest))
}

/** A checkpoint that the control plane has made with its own git. */
export async function replaceFiles(
  change: Change,
  child: Required<Subject>,
  rest: Omit<CheckpointManifest, keyof PackedFiles>,
  files: PackedFiles,
): Promise<void> {
  const before = await findCheckpoint(change.tx, child.childId)
  await setHead(change, child, { ...rest, ...files, bundle: await putBlob(change.tx, files.bundle) })
  if (before) await releaseBlobs(change.tx, blobsOf(before.manifest))
}

export async function setHead(
  change: Change,
  child: Required<Subject>,
  manifest: CheckpointManifest,
): Promise<void> {
  const { bundle, conversation } = manifest
  const head = { digest: digestOfJson(manifest), manifest, bundle, conversation, createdAt: change.now }
  await change.tx
    .insert(checkpoints)
    .values({ childId: child.childId, ...head })
    .onConflictDoUpdate({ target: checkpoints.childId, set: head })
  const checkpoint = { digest: head.digest, at: change.now.toISOString() }
  change.record(child, { type: 'child.changed', data: { checkpoint } })
}

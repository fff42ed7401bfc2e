import { eq } from 'drizzle-orm'
import type { Binding } from '../../shared/contracts/evidence.ts'
import type { CheckpointManifest } from '../../shared/contracts/host-protocol.ts'
import type { PackedFiles } from '../../shared/git/pack-files.ts'
import { replaceFiles } from '../checkpoints/advance-checkpoint.ts'
import { putBlob, releaseBlobs } from '../checkpoints/blobs.ts'
import { findCheckpoint } from '../checkpoints/restore-work.ts'
import { releaseLease } from '../leases/leases.ts'
import { whileHeld } from '../leases/peer-leases.ts'
import { children, type LeaseRow, leases } from '../schema/index.ts'
import { getChildRow } from '../store/rows.ts'
import type { Store } from '../store/store.ts'
import { apply } from './apply.ts'

/** Stores where a peer's work begins, unless its child has a checkpoint by now. */
export const storeStart = (store: Store, known: LeaseRow, files: PackedFiles, conflicts: string[]) =>
  whileHeld(store, known, async (change, lease) => {
    if (await findCheckpoint(change.tx, lease.childId)) return
    const rest = { start: files.head, conflicts, conversation: null, workedMs: 0, summary: null }
    await replaceFiles(change, lease, { ...rest, attemptId: lease.attemptId }, files)
  })

/** A lease keeps only its last upload. Gives its digest. */
export const storeUpload = (store: Store, known: LeaseRow, content: Buffer): Promise<string> =>
  whileHeld(store, known, async ({ tx }, lease) => {
    if (lease.upload) await releaseBlobs(tx, [lease.upload])
    const upload = await putBlob(tx, content)
    await tx.update(leases).set({ upload }).where(eq(leases.id, lease.id))
    return upload
  })

interface Returned {
  /** Of the result as it was sent, by which a repeat is known. */
  digest: string
  binding: Binding
  manifest: CheckpointManifest
  files: PackedFiles
}

/** Ends a peer's lease as a host's ends, with a checkpoint and an outcome, so that the same checks judge it. */
export const returnWork = (store: Store, known: LeaseRow, { digest, binding, manifest, files }: Returned) =>
  whileHeld(store, known, async (change, lease) => {
    const { tx } = change
    await replaceFiles(change, lease, manifest, files)
    if (lease.upload) await releaseBlobs(tx, [lease.upload])
    const outcome = { kind: 'worked' as const, validation: [], binding }
    await tx.update(leases).set({ outcome, returned: digest }).where(eq(leases.id, lease.id))
    const child = await getChildRow(tx, lease.childId)
    const authors = [...child.authors.filter((name) => name !== lease.peer), lease.peer ?? '']
    await tx.update(children).set({ authors }).where(eq(children.id, child.id))
    await apply(change, child, { type: 'saving' })
    await releaseLease(change, lease)
  })

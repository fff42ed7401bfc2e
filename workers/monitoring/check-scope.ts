import { findCheckpoint } from '../../db/blobs/restore-work.ts'
import { change } from '../../db/change.ts'
import { getChildRow } from '../../db/dispatches/read-children.ts'
import { replaceFiles } from '../../db/leases/advance-checkpoint.ts'
import type { LeaseRow } from '../../db/schema/index.ts'
import type { Store } from '../../db/store.ts'
import type { CheckpointManifest } from '../../shared/contracts/host-protocol.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { describeOutside, listOutside } from '../../shared/evidence.ts'
import { commitTree } from '../../shared/git/merge.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import { packFiles } from '../../shared/git/pack-files.ts'
import { clip, oneLine } from '../../shared/text.ts'

/** A rename is a deletion and an addition, so both of its paths count. */
const LIST_PATHS = ['diff-tree', '-r', '-z', '--name-only', '--no-renames', '--ignore-submodules=none']

/**
 * Checks the diff against the packet's scope, and gives the commit that stands for the work. A branch's history is
 * published too, so commits that went outside and were undone are squashed into one.
 */
export async function checkScope(
  store: Store,
  mirror: Mirror,
  lease: LeaseRow,
  manifest: CheckpointManifest,
): Promise<{ commit: string; trespass?: Failure }> {
  const { packet } = lease
  const { start, head, conflicts } = manifest
  if (!packet || packet.scope.write.length === 0) return { commit: head }
  const outsideOf = (paths: string) => listOutside(packet.scope, paths.split('\0').filter(Boolean), conflicts)
  const outside = outsideOf(await mirror.git([...LIST_PATHS, start, head]))
  if (outside.length > 0) return { commit: head, trespass: describeOutside(outside, start) }

  const input = Buffer.from(await mirror.git(['rev-list', head, `^${start}`]))
  const everTouched = await mirror.git([...LIST_PATHS, '--stdin', '-m', '--root', '--no-commit-id'], {
    input,
  })
  if (outsideOf(everTouched).length === 0) return { commit: head }
  const commit = await commitTree(
    mirror,
    head,
    [start],
    clip(oneLine(packet.task.title), 200) || 'Untitled task',
  )
  const files = await packFiles(mirror, packet.state.baseCommit, commit)
  await change(store, [lease.conversationId], async (change) => {
    // Another worker may have judged this lease, or squashed it, meanwhile.
    const isUnjudged = (await getChildRow(change.tx, lease.childId)).leaseId === lease.id
    if (isUnjudged && (await findCheckpoint(change.tx, lease.childId))?.manifest.head === head)
      await replaceFiles(change, lease, manifest, files)
  })
  return { commit: (await findCheckpoint(store.db, lease.childId))?.manifest.head ?? commit }
}

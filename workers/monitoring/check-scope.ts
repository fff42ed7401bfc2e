import type { CheckpointManifest } from '../../shared/contracts/host-protocol.ts'
import type { Packet } from '../../shared/contracts/packet.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { commitTree } from '../../shared/git/merge.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import type { PackedFiles } from '../../shared/git/pack-files.ts'
import { packFiles } from '../../shared/git/pack-files.ts'
import { describeOutside, listOutside } from '../../shared/lifecycle/evidence.ts'
import { clip, oneLine } from '../../shared/text/text.ts'

/** A rename is a deletion and an addition, so both of its paths count. */
const LIST_PATHS = ['diff-tree', '-r', '-z', '--name-only', '--no-renames', '--ignore-submodules=none']

/**
 * Checks the diff against the packet's scope, and gives the commit that stands for the work. A branch's history is
 * published too, so commits that went outside and were undone are squashed into one.
 */
export async function checkScope(
  mirror: Mirror,
  packet: Packet | null,
  manifest: CheckpointManifest,
): Promise<{ commit: string; violation?: Failure; squashed?: PackedFiles }> {
  const { start, head, conflicts } = manifest
  if (!packet || packet.scope.write.length === 0) return { commit: head }
  const outsideOf = (paths: string) => listOutside(packet.scope, paths.split('\0').filter(Boolean), conflicts)
  const outside = outsideOf(await mirror.git([...LIST_PATHS, start, head]))
  if (outside.length > 0) return { commit: head, violation: describeOutside(outside, start) }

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
  return { commit, squashed: await packFiles(mirror, packet.state.baseCommit, commit) }
}

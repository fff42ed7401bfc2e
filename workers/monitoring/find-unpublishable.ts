import type { CheckpointManifest } from '../../shared/contracts/host-protocol.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { listLfsChanges, usesLfs } from '../../shared/git/lfs.ts'
import type { Mirror } from '../../shared/git/mirror.ts'

const PATHS_NAMED = 50

const list = (paths: readonly string[]): string =>
  paths
    .slice(0, PATHS_NAMED)
    .map((path) => `\n- ${path}`)
    .join('')

/** A change that no push to the repository could carry. */
export async function findUnpublishable(
  mirror: Mirror,
  { start, head, submodulePatch }: CheckpointManifest,
): Promise<Failure | undefined> {
  if (submodulePatch) {
    const patch = await mirror.git(['cat-file', 'blob', submodulePatch])
    const paths = [...patch.matchAll(/^diff --git "?a\/(.*?)"? "?b\//gm)].map(([, path = '']) => path)
    return {
      code: 'submodule_changed',
      message: `It changed files inside a submodule, which cannot be published from here:${list(paths)}`,
    }
  }
  const paths = (await usesLfs(mirror, start)) ? await listLfsChanges(mirror, start, head) : []
  if (paths.length === 0) return undefined
  return {
    code: 'lfs_changed',
    message: `It added or changed Git LFS files, whose objects Oxfleet does not upload:${list(paths)}`,
  }
}

import type { CheckpointManifest } from '../../shared/contracts/host-protocol.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import type { ErrorCode } from '../../shared/errors/codes.ts'
import { listLfsChanges } from '../../shared/git/lfs.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import { REDACTED } from '../../shared/text/redact.ts'

/** The paths that differ between two commits, each with its modes before and after, and git's letter for the change. */
export async function listChanges(mirror: Mirror, start: string, head: string) {
  const diff = await mirror.git(['diff-tree', '-r', '-z', '-M100%', '--ignore-submodules=none', start, head])
  // A rename has its old path before its new one.
  return [...diff.matchAll(/:(\d+) (\d+) \w+ \w+ (?:R\d+\0[^\0]*|([A-Z]))\0([^\0]*)\0/g)].map(
    ([, was, is, kind = 'R', path = '']) => ({ was, is, kind, path }),
  )
}

export type PathChange = Awaited<ReturnType<typeof listChanges>>[number]

const PATHS_NAMED = 50

const failure = (code: ErrorCode, message: string, paths: readonly string[]): Failure => ({
  code,
  message: [`${message}:`, ...paths.slice(0, PATHS_NAMED)].join('\n- '),
})

/** A change that no push to the repository could, or should, carry. */
export async function findUnpublishable(
  mirror: Mirror,
  manifest: CheckpointManifest,
  changes: readonly PathChange[],
): Promise<Failure | undefined> {
  const { start, head, submodulePatch, isRedacted } = manifest
  if (isRedacted) {
    const message = `It wrote a secret into its files, where that is now ${REDACTED}. Read it from the environment instead.`
    return { code: 'secret_in_work', message }
  }
  if (submodulePatch) {
    const patch = await mirror.git(['cat-file', 'blob', submodulePatch])
    const paths = [...patch.matchAll(/^diff --git "?a\/(.*?)"? "?b\//gm)].map(([, path = '']) => path)
    return failure(
      'submodule_changed',
      'It changed files inside a submodule, which cannot be published from here',
      paths,
    )
  }
  const moved = changes.filter(({ was, is }) => was === '160000' && is === '160000').map(({ path }) => path)
  if (moved.length > 0)
    return failure(
      'submodule_changed',
      'It moved a submodule to a path or commit that was not validated',
      moved,
    )
  const written = changes
    .filter(({ kind, path }) => kind !== 'D' && (kind !== 'R' || path.endsWith('.gitattributes')))
    .map(({ path }) => path)
  const paths = await listLfsChanges(mirror, start, head, written)
  return paths.length > 0
    ? failure(
        'lfs_changed',
        'It added or changed Git LFS files, whose objects Oxfleet does not upload',
        paths,
      )
    : undefined
}

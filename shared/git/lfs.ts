import { randomUUID } from 'node:crypto'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { LfsFile } from '../contracts/host-protocol.ts'
import type { Mirror } from './mirror.ts'

const NO_MATCH = { allowedExitCode: 1 }

export async function usesLfs(mirror: Mirror, commit: string): Promise<boolean> {
  const uses =
    mirror.usesLfs.get(commit) ??
    (await mirror.git(['grep', '-lF', 'filter=lfs', commit, '--', '*.gitattributes'], NO_MATCH)) !== ''
  mirror.usesLfs.set(commit, uses)
  return uses
}

/** Those of `paths` that the commit's attributes give to Git LFS. A bare repository reads attributes only from an index. */
async function keepTracked(mirror: Mirror, commit: string, paths: readonly string[]): Promise<string[]> {
  const env = { GIT_INDEX_FILE: join(mirror.path, `${randomUUID()}.index`) }
  try {
    await mirror.git(['read-tree', commit], { env })
    const input = Buffer.from(paths.map((path) => `${path}\0`).join(''))
    const fields = (
      await mirror.git(['check-attr', '--cached', '--stdin', '-z', 'filter'], { env, input })
    ).split('\0')
    return paths.filter((_, index) => fields[3 * index + 2] === 'lfs')
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true })
  }
}

export async function listLfsFiles(mirror: Mirror, commit: string): Promise<LfsFile[]> {
  const lines = ['-e', '^oid sha256:[0-9a-f]{64}$', '-e', '^size [0-9]+$']
  const plain = ['--no-line-number', '--no-column', '--no-color']
  const found = await mirror.git(['grep', '-azE', '--all-match', ...plain, ...lines, commit], NO_MATCH)
  const files = new Map<string, LfsFile>()
  for (const [, path = '', oid = '', size] of found.matchAll(
    /^\w{40}:([^\0]+)\0oid sha256:(\w+)\n[^\0]+\0size (\d+)$/gm,
  )) {
    files.set(path, { path, oid, size: Number(size) })
  }
  return (await keepTracked(mirror, commit, [...files.keys()])).flatMap((path) => files.get(path) ?? [])
}

/** Those of the paths that the work up to `head` `wrote` which are for Git LFS, and whose objects the remote therefore lacks. */
export async function listLfsChanges(
  mirror: Mirror,
  start: string,
  head: string,
  wrote: readonly string[],
): Promise<string[]> {
  const hasNewRules = wrote.some((path) => path.endsWith('.gitattributes'))
  return wrote.length > 0 && (await usesLfs(mirror, hasNewRules ? head : start))
    ? keepTracked(mirror, head, wrote)
    : []
}

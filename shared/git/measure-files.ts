import { posix } from 'node:path'
import type { Mirror } from './mirror.ts'
import { resolveBase } from './resolve-base.ts'

/** Past this, a file's lines are not counted out, and a range is taken to have lines of a usual length. */
const READ_BYTES = 20 * 2 ** 20
const USUAL_LINE = 80

/** The bytes of each `path` or `path:10-80` that names a file in the commit. Folders, globs and new files have none. */
export async function measureFiles(mirror: Mirror, url: string, commit: string, entries: readonly string[]) {
  await mirror.fetch(url, commit)
  const listing = await mirror.git(['ls-tree', '-r', '-l', '-z', commit])
  const blobs = new Map(
    [...listing.matchAll(/\d+ blob (\w+) +(\d+)\t([^\0]*)\0/g)].map(([, id = '', size, path]) => [
      path,
      { id, size: Number(size) },
    ]),
  )
  const sizes = new Map<string, number>()
  // Sorted, so that the ranges of one file come together and it is read once.
  let read = { id: '', lines: [''] }
  for (const entry of entries.toSorted()) {
    const [, path = '', first, last = first] = /^(.*?)(?::(\d+)(?:-(\d+))?)?$/s.exec(entry) ?? []
    const blob = blobs.get(posix.normalize(path))
    if (!blob) continue
    const [from, to] = [Math.max(0, Number(first) - 1), Number(last)]
    if (first === undefined) sizes.set(entry, blob.size)
    else if (blob.size > READ_BYTES)
      sizes.set(entry, Math.min(blob.size, Math.max(0, to - from) * USUAL_LINE))
    else {
      if (read.id !== blob.id)
        read = { id: blob.id, lines: (await mirror.git(['cat-file', 'blob', blob.id])).split('\n') }
      sizes.set(entry, Buffer.byteLength(read.lines.slice(from, to).join('\n')))
    }
  }
  return sizes
}

/** The same at a ref. A repository that cannot be read is left for the dispatch itself to report. */
export const measureAt =
  ({ repository, baseRef }: { repository: string; baseRef?: string | undefined }, mirror: Mirror) =>
  (entries: readonly string[]): Promise<Map<string, number>> =>
    resolveBase(repository, baseRef, mirror).then(
      ({ commit }) => measureFiles(mirror, repository, commit, entries),
      () => new Map(),
    )

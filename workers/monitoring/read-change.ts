import type { Mirror } from '../../shared/git/mirror.ts'
import { namesDependencies } from '../../shared/lifecycle/manifests.ts'
import type { ChangedFile } from './find-concerns.ts'

/** A longer diff is of generated or vendored files, and is not read line by line. */
const MAX_LINES = 5000
const MAX_READ = 300

/** The files that differ between two commits, with the lines that were added and removed. */
export async function readChange(mirror: Mirror, start: string, head: string): Promise<ChangedFile[]> {
  const diff = (...args: string[]) =>
    mirror.git([
      '--literal-pathspecs',
      '-c',
      'core.quotePath=false',
      'diff-tree',
      '-r',
      '--no-renames',
      ...args,
    ])
  const listing = await diff('-z', '--raw', '--numstat', start, head)
  const kinds = new Map(
    [...listing.matchAll(/:\d+ \d+ \w+ \w+ (\w)\0([^\0]*)\0/g)].map(([, kind, path]) => [path, kind]),
  )
  const files = [...listing.matchAll(/(?<=\0)(\d+|-)\t(\d+|-)\t([^\0]*)/g)].map(
    ([, added, removed, path = '']) => ({
      path,
      kind: kinds.get(path) ?? 'M',
      added: added === '-' ? null : Number(added),
      removed: removed === '-' ? null : Number(removed),
    }),
  )
  const readable = files
    .filter(({ added, removed }) => added && added + (removed ?? 0) <= MAX_LINES)
    .slice(0, MAX_READ)
  const patch =
    readable.length > 0 ? await diff('-U0', start, head, '--', ...readable.map(({ path }) => path)) : ''
  const hunks = new Map(
    patch
      .split(/^diff --git /m)
      .map((part) => [/^\+\+\+ b\/(.*?)\t?$/m.exec(part)?.[1], part.slice(part.indexOf('\n@@')).split('\n')]),
  )
  const show = (commit: string, path: string) =>
    mirror.git(['cat-file', 'blob', `${commit}:${path}`], { allowedExitCode: 128 })
  return Promise.all(
    files.map(async (file): Promise<ChangedFile> => {
      const linesWith = (sign: string) =>
        (hunks.get(file.path) ?? []).flatMap((line) => (line[0] === sign ? line.slice(1) : []))
      const isManifest = namesDependencies(file.path) && readable.includes(file)
      return {
        ...file,
        addedLines: linesWith('+'),
        removedLines: linesWith('-'),
        ...(isManifest && { texts: await Promise.all([show(start, file.path), show(head, file.path)]) }),
      }
    }),
  )
}

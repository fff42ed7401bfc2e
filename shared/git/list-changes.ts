import type { Mirror } from './mirror.ts'

/** The paths that differ between two commits, each with its modes before and after, and git's letter for the change. */
export async function listChanges(mirror: Mirror, start: string, head: string) {
  const diff = await mirror.git(['diff-tree', '-r', '-z', '-M100%', '--ignore-submodules=none', start, head])
  // A rename has its old path before its new one.
  return [...diff.matchAll(/:(\d+) (\d+) \w+ \w+ (?:R\d+\0[^\0]*|([A-Z]))\0([^\0]*)\0/g)].map(
    ([, was, is, kind = 'R', path = '']) => ({ was, is, kind, path }),
  )
}

export type PathChange = Awaited<ReturnType<typeof listChanges>>[number]

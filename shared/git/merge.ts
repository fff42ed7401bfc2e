import { OxfleetError } from '../errors/errors.ts'
import type { Mirror } from './mirror.ts'

export async function commitTree(mirror: Mirror, tree: string, parents: readonly string[], message: string) {
  const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), '-m', message]
  return (await mirror.git([...args, `${tree}^{tree}`], { env: mirror.identity })).trim()
}

export const contains = async (mirror: Mirror, commit: string, ancestor: string): Promise<boolean> =>
  (await mirror.git(['rev-list', '-1', ancestor, `^${commit}`])) === ''

export interface Merge {
  /** With conflicts, its files have git's markers in them. */
  commit: string
  conflicts: string[]
}

/**
 * Merges `theirs` into `ours`, with no work tree. `replaced` are commits that `theirs` stands for without having their
 * history, as after a squash or an amendment. Git is told so, or it would bring back a file that either side has deleted.
 */
export async function merge(
  mirror: Mirror,
  { ours, theirs, replaced = [] }: { ours: string; theirs: string; replaced?: readonly string[] },
  message: string,
): Promise<Merge> {
  const joined =
    replaced.length > 0 ? await commitTree(mirror, theirs, [theirs, ...replaced], message) : theirs
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, joined]
  const output = await mirror.git(args, { allowedExitCode: 1 }).catch((error) => {
    if (!(error instanceof OxfleetError && /usage: git merge-tree/.test(error.message))) throw error
    throw new OxfleetError('git_too_old', 'Restacking a branch needs git 2.38 or later.')
  })
  const [tree = '', ...conflicts] = output.split('\0').filter(Boolean)
  return { commit: await commitTree(mirror, tree, [ours, theirs], message), conflicts }
}

/** Those of `paths` that still have a conflict's markers in `commit`. */
export async function findMarkers(
  mirror: Mirror,
  commit: string,
  paths: readonly string[],
): Promise<string[]> {
  if (paths.length === 0) return []
  const args = ['--literal-pathspecs', 'grep', '-zlE', '^(<{7}|>{7}) ', commit, '--', ...paths]
  const found = await mirror.git(args, { allowedExitCode: 1 })
  return found.split('\0').flatMap((entry) => (entry ? [entry.slice(commit.length + 1)] : []))
}

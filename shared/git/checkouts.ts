import { fileURLToPath } from 'node:url'
import { isGitUrl } from './resolve-base.ts'
import { git } from './run-git.ts'

/** A repository's hooks may lie among its files, which a harness wrote. */
export const NO_HOOKS = ['-c', 'core.hooksPath=/dev/null']

export interface Checkout {
  path: string
  head: string | undefined
  /** Undefined when its head is detached. */
  branch: string | undefined
}

/** The work trees of a repository on this machine, its own first. One that is bare or elsewhere has none of its own. */
export async function listCheckouts(repository: string): Promise<Checkout[]> {
  const path = repository.startsWith('file://') ? fileURLToPath(repository) : repository
  if (isGitUrl(path)) return []
  const listing = await git(path, ['worktree', 'list', '--porcelain', '-z'])
  return listing.split('\0\0').flatMap((entry) => {
    const field = (name: string) =>
      entry
        .split('\0')
        .find((line) => line.startsWith(name))
        ?.slice(name.length)
    const path = field('worktree ')
    return path && field('bare') === undefined
      ? { path, head: field('HEAD '), branch: field('branch refs/heads/') }
      : []
  })
}

/**
 * The commits that fast-forwarding `target` to `staging` would add, if all of them are `ours`. There are none when the target has
 * gone another way, or has been set back, which that would undo.
 */
export async function listStaged(
  run: (args: string[]) => Promise<string>,
  target: string,
  staging: string,
  ours: readonly (string | null)[],
): Promise<string[]> {
  if (await run(['rev-list', '-1', target, `^${staging}`])) return []
  const added = (await run(['rev-list', '--first-parent', staging, `^${target}`])).split('\n').filter(Boolean)
  return added.every((commit) => ours.includes(commit)) ? added : []
}

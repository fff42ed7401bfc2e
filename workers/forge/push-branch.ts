import { OxfleetError } from '../../shared/errors.ts'
import type { Mirror } from '../../shared/git/mirror.ts'

const PUSH_TIMEOUT_MS = 10 * 60_000

/**
 * Creates the branch, and never moves one that exists. That makes a second try harmless even while the first is
 * still running: git compares before it writes, and a branch that is already there at this commit is a success.
 */
export async function pushBranch(
  mirror: Mirror,
  repository: string,
  branch: string,
  commit: string,
): Promise<void> {
  const ref = `refs/heads/${branch}`
  const options = { timeoutMs: PUSH_TIMEOUT_MS }
  try {
    await mirror.git(
      [
        'push',
        '--quiet',
        '--no-verify',
        '--no-follow-tags',
        `--force-with-lease=${ref}:`,
        '--',
        repository,
        `${commit}:${ref}`,
      ],
      options,
    )
  } catch (error) {
    const [found] = (await mirror.git(['ls-remote', '--', repository, ref], options).catch(() => '')).split(
      '\t',
    )
    if (found === commit) return
    if (found) {
      throw new OxfleetError('branch_taken', `The branch ${branch} already exists at another commit.`)
    }
    throw error
  }
}

import type { PullRequestRow } from '../../../db/schema/index.ts'
import { OxfleetError } from '../../../shared/errors.ts'
import { contains, type Merge, merge } from '../../../shared/git/merge.ts'
import type { Mirror } from '../../../shared/git/mirror.ts'
import { findRef, swapRef } from '../../../shared/git/remote-refs.ts'

// A branch only ever moves forward, by compare-and-swap, so no commit that anybody pushed can be lost.

interface Repository {
  mirror: Mirror
  url: string
}

/** The branch's commit, which is then in the mirror. */
export async function fetchTip({ mirror, url }: Repository, branch: string): Promise<string | undefined> {
  const tip = await findRef(mirror, url, `refs/heads/${branch}`)
  if (tip) await mirror.fetch(url, tip)
  return tip
}

async function moveBranch(
  { mirror, url }: Repository,
  branch: string,
  from: string,
  to: string,
): Promise<void> {
  if ((await swapRef(mirror, url, { ref: `refs/heads/${branch}`, from, to })) === to) return
  throw new OxfleetError('git_failed', `Somebody pushed to ${branch} at the same moment.`)
}

/** Makes the branch at `commit`. Gives the commit of a branch that is there already at another. */
export async function createBranch({ mirror, url }: Repository, branch: string, commit: string) {
  const found = await swapRef(mirror, url, { ref: `refs/heads/${branch}`, from: undefined, to: commit })
  return found === commit ? undefined : found
}

/** Makes the branch hold `commit`, along with whatever has been pushed to it meanwhile. */
export async function advanceBranch(repository: Repository, branch: string, commit: string): Promise<void> {
  const { mirror, url } = repository
  const tip = await createBranch(repository, branch, commit)
  if (!tip) return
  await mirror.fetch(url, tip)
  if (await contains(mirror, tip, commit)) return
  if (await contains(mirror, commit, tip)) return moveBranch(repository, branch, tip, commit)
  const merged = await merge(mirror, { ours: tip, theirs: commit }, "Merge Oxfleet's follow-up")
  if (merged.conflicts.length === 0) return moveBranch(repository, branch, tip, merged.commit)
  throw new OxfleetError(
    'branch_moved',
    `What was pushed to ${branch} meanwhile conflicts with this work in:\n${merged.conflicts.join('\n')}`,
  )
}

export interface Conflict extends Merge {
  lower: PullRequestRow
}

/**
 * Takes the merges of lower pull requests into a branch, so that it differs from its new base by its own work alone.
 * It stops at the first that conflicts.
 */
export async function restack(
  repository: Repository,
  branch: string,
  lowers: readonly PullRequestRow[],
): Promise<Conflict | undefined> {
  const { mirror, url } = repository
  const tip = lowers.length > 0 ? await fetchTip(repository, branch) : undefined
  if (!tip) return undefined
  let ours = tip
  let conflict: Conflict | undefined
  for (const lower of lowers) {
    const { mergeCommit: theirs, head: squashed } = lower
    if (!theirs || !squashed) continue
    await mirror.fetch(url, theirs)
    await mirror.fetch(url, squashed)
    if ((await contains(mirror, ours, theirs)) || (await contains(mirror, theirs, squashed))) continue
    const merged = await merge(
      mirror,
      { ours, theirs, squashed },
      `Take in the merge of #${lower.link?.number}`,
    )
    conflict = merged.conflicts.length > 0 ? { ...merged, lower } : undefined
    if (conflict) break
    ours = merged.commit
  }
  if (ours !== tip) await moveBranch(repository, branch, tip, ours)
  return conflict
}

import Bottleneck from 'bottleneck'
import type { Stack } from '../../../db/pull-requests/stack.ts'
import type { PullRequestRow } from '../../../db/schema/index.ts'
import { hasCode, messageOf, OxfleetError } from '../../../shared/errors/errors.ts'
import { contains, type Merge, merge } from '../../../shared/git/merge.ts'
import type { Mirror } from '../../../shared/git/mirror.ts'
import { createRefs, findRef, listRefs, swapRef } from '../../../shared/git/remote-refs.ts'
import { inBatches } from '../../../shared/runtime/turns.ts'
import type { Remote } from '../remote/remote.ts'

/**
 * The branch that a pull request belongs on: that of a base pull request that is still open, else where those below it were
 * merged, else its dispatch's base. A tag, a commit or a branch that is gone gives way to the default branch.
 */
export async function findBase(
  { forge, mirror, url }: Remote,
  { merged, unmerged }: Stack,
  baseRef: string,
): Promise<string> {
  const spent = new Set(merged.map(({ branch }) => branch))
  const wanted = [
    ...unmerged.filter(({ state }) => state === 'open').map(({ branch }) => branch),
    ...merged.flatMap(({ link }) => (link && !spent.has(link.base) ? [link.base] : [])),
    baseRef.replace(/^refs\/heads\//, ''),
  ]
  const refs = wanted.map((branch) => `refs/heads/${branch}`)
  const present = await listRefs(mirror, url, refs)
  return (
    wanted.find((branch) => present.has(`refs/heads/${branch}`)) ?? (await forge.describe()).defaultBranch
  )
}

// A branch only ever moves forward, by compare-and-swap, so no commit that anybody pushed can be lost.

interface Repository {
  mirror: Mirror
  url: string
  takePush?: Remote['takePush']
}

/** The branch's commit, which is then in the mirror. */
export async function fetchTip({ mirror, url }: Repository, branch: string): Promise<string | undefined> {
  const tip = await findRef(mirror, url, `refs/heads/${branch}`)
  if (tip) await mirror.fetch(url, tip)
  return tip
}

async function moveBranch(
  { mirror, url, takePush }: Repository,
  branch: string,
  from: string,
  to: string,
): Promise<void> {
  await takePush?.(`${branch} ${to}`)
  if ((await swapRef(mirror, url, { ref: `refs/heads/${branch}`, from, to })) === to) return
  throw new OxfleetError('git_failed', `Somebody pushed to ${branch} at the same moment.`)
}

/** Makes the branch at `commit`. Gives the commit of a branch that is there already at another. */
async function createBranch({ mirror, url, takePush }: Repository, branch: string, commit: string) {
  await takePush?.(`${branch} ${commit}`)
  const found = await swapRef(mirror, url, { ref: `refs/heads/${branch}`, from: undefined, to: commit })
  return found === commit ? undefined : found
}

/** Makes the branch hold `commit`, along with whatever has been pushed to it since it was at `from`. */
export async function advanceBranch(
  repository: Repository,
  branch: string,
  commit: string,
  from?: string,
): Promise<void> {
  const { mirror, url } = repository
  const tip = await createBranch(repository, branch, commit)
  if (!tip) return
  await mirror.fetch(url, tip)
  if (await contains(mirror, tip, commit)) return
  if (from && !(await contains(mirror, tip, from))) {
    throw new OxfleetError(
      'branch_moved',
      `${branch} was force-pushed meanwhile, and this work would bring back what that took out.`,
    )
  }
  if (await contains(mirror, commit, tip)) return moveBranch(repository, branch, tip, commit)
  const merged = await merge(mirror, { ours: tip, theirs: commit }, "Merge Oxfleet's follow-up")
  if (merged.conflicts.length === 0) return moveBranch(repository, branch, tip, merged.commit)
  throw new OxfleetError(
    'branch_moved',
    `What was pushed to ${branch} meanwhile conflicts with this work in:\n${merged.conflicts.join('\n')}`,
  )
}

const WORKFLOW_REFUSAL = /refusing to allow .* to create or update workflow/

/** GitHub takes a new branch that is only behind its base's workflows for one that changes them, so that takes its base in. */
export async function pushNewBranch(
  remote: Remote,
  branch: string,
  commit: string,
  baseRef: string,
): Promise<void> {
  const { mirror } = remote
  await advanceBranch(remote, branch, commit).catch(async (error) => {
    const base = baseRef.replace(/^refs\/heads\//, '')
    const tip =
      hasCode(error, 'push_refused') &&
      WORKFLOW_REFUSAL.test(messageOf(error)) &&
      (await fetchTip(remote, base))
    if (!tip || (await contains(mirror, commit, tip))) throw error
    const merged = await merge(
      mirror,
      { ours: commit, theirs: tip },
      `Take in ${base}, whose workflows have changed`,
    )
    if (merged.conflicts.length === 0) return advanceBranch(remote, branch, merged.commit)
    throw new OxfleetError(
      'push_refused',
      `The workflows of ${base} have changed, so GitHub takes only a branch that has them, and this one conflicts with ${base}. Retry it.\n${messageOf(error)}`,
    )
  })
}

export interface Conflict extends Merge {
  basePull: PullRequestRow
}

/**
 * Takes the merges of base pull requests into a branch, and what has been pushed to those that are open, so that it differs
 * from its base by its own work alone. It stops at the first that conflicts. Gives what the branch then holds of each.
 */
export async function restack(repository: Repository, pull: PullRequestRow, { merged, unmerged }: Stack) {
  const { mirror, url } = repository
  const holds = { ...pull.holds }
  const moved = unmerged.filter(({ id, state, head }) => state === 'open' && head && head !== holds[id])
  const basePulls = [...merged, ...moved]
  const tip = basePulls.length > 0 ? await fetchTip(repository, pull.branch) : undefined
  if (!tip) return { holds, conflict: undefined }
  let ours = tip
  let conflict: Conflict | undefined
  for (const basePull of basePulls) {
    const { id, head, mergeCommit, link } = basePull
    if (!head) continue
    const theirs = mergeCommit ?? head
    const replaced: string[] = []
    for (const commit of new Set([theirs, head, holds[id] ?? head])) {
      await mirror.fetch(url, commit)
      if (!(await contains(mirror, theirs, commit))) replaced.push(commit)
    }
    if (await contains(mirror, ours, theirs)) {
      // A base pull request that was only set back has nothing to merge. What it dropped goes with its next commit.
      if (await contains(mirror, holds[id] ?? theirs, theirs)) continue
    } else if (!mergeCommit || replaced.length > 0) {
      const message = `Take in ${mergeCommit ? 'the merge of' : 'the changes to'} #${link?.number}`
      const result = await merge(mirror, { ours, theirs, replaced }, message)
      conflict = result.conflicts.length > 0 ? { ...result, basePull } : undefined
      if (conflict) break
      ours = result.commit
    }
    holds[id] = head
  }
  if (ours !== tip) await moveBranch(repository, pull.branch, tip, ours)
  return { holds, conflict }
}

/** Each push reads every ref of the remote. After one, branches gather for three times as long as it took, up to this. */
const MAX_REST_MS = 3000

export type PushPlain = (mirror: Mirror, url: string, branch: string, commit: string) => Promise<void>

/** Makes branches in repositories that are on no forge. Only when a shared push fails is each tried alone, to learn why. */
export function openPlainPushes(): PushPlain {
  const alone = new Bottleneck({ maxConcurrent: 4 })
  const pushTogether = inBatches(
    async (url, refs: { mirror: Mirror; ref: string; to: string }[]) =>
      refs[0] && createRefs(refs[0].mirror, url, refs),
    (tookMs) => Math.min(3 * tookMs, MAX_REST_MS),
  )
  return async (mirror, url, branch, commit) => {
    if (await pushTogether(url, { mirror, ref: `refs/heads/${branch}`, to: commit })) return
    if (await alone.schedule(createBranch, { mirror, url }, branch, commit))
      throw new OxfleetError('branch_taken', `The branch ${branch} already exists at another commit.`)
  }
}

import { findResults } from '../../db/landings/results.ts'
import { type Cleaned, isDealtWith, stagingBranchOf } from '../../shared/contracts/landing.ts'
import { messageOf } from '../../shared/errors/errors.ts'
import { listCheckouts } from '../../shared/git/checkouts.ts'
import { listRefs, swapRef } from '../../shared/git/remote-refs.ts'
import type { ApiContext } from '../http/context.ts'
import { noteMergedByHand } from './merged-by-hand.ts'

/** Removes the branches of work that has landed or was discarded. One that holds anything else, or is in use, stays. */
export async function cleanBranches(api: ApiContext, given: string, dryRun = false): Promise<Cleaned> {
  const results = await noteMergedByHand(
    api,
    await findResults(api.store.db, api.config, { repository: given }),
  )
  const done = results.filter(({ landing }) => isDealtWith(landing))
  const cleaned: Cleaned = {
    removed: [],
    kept: [],
    commits: done.flatMap(({ child }) => child.result?.commit ?? []),
  }
  const url = done.at(-1)?.repository
  if (!url) return cleaned

  const mirror = api.mirrors.of(url)
  await mirror.prepare()
  const [refs, checkouts] = await Promise.all([listRefs(mirror, url, ['refs/heads/*']), listCheckouts(url)])
  const open = results.flatMap(({ pull }) => (pull?.state === 'open' ? [pull.branch, pull.link?.base] : []))
  const tipOf = (branch: string) => refs.get(`refs/heads/${branch}`)
  const ours = new Map<string, (string | null | undefined)[]>()
  for (const { child, pull, baseRef } of done) {
    const branch = child.result?.branch ?? ''
    ours.set(branch, [
      ...(ours.get(branch) ?? []),
      child.result?.commit,
      pull?.state === 'merged' ? pull.head : null,
    ])
    const staging = stagingBranchOf(baseRef)
    if (tipOf(staging) === tipOf(baseRef)) ours.set(staging, [tipOf(baseRef)])
  }

  for (const [branch, commits] of ours) {
    const from = tipOf(branch)
    if (!from) continue
    const reason = !commits.includes(from)
      ? 'Somebody has pushed to it since.'
      : checkouts.some((checkout) => checkout.branch === branch)
        ? 'It is checked out.'
        : open.includes(branch)
          ? 'A pull request that is still open needs it.'
          : dryRun
            ? undefined
            : await swapRef(mirror, url, { ref: `refs/heads/${branch}`, from, to: undefined }).then(
                (found) => found && 'Somebody has just pushed to it.',
                messageOf,
              )
    if (reason) cleaned.kept.push({ branch, reason })
    else cleaned.removed.push(branch)
  }
  return cleaned
}

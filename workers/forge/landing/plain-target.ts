import type { LandingPatch } from '../../../db/landings/landings.ts'
import { restoreResult } from '../../../db/landings/results.ts'
import type { QueueRow } from '../../../db/schema/index.ts'
import { stagingBranchOf } from '../../../shared/contracts/landing.ts'
import { messageOf, OxfleetError } from '../../../shared/errors/errors.ts'
import { listCheckouts, listStaged } from '../../../shared/git/checkouts.ts'
import { findContained } from '../../../shared/git/merge.ts'
import { findRef, swapRef } from '../../../shared/git/remote-refs.ts'
import { quoteForShell } from '../../../shared/text/text.ts'
import type { Run } from '../../jobs/sync-job.ts'
import { fetchTip } from '../pull-requests/branches.ts'
import { landedAs, type Target } from './target.ts'

const POLL_MS = 3000

/**
 * A branch of a repository that is on no forge, which is moved by compare-and-swap. While it is checked out, work goes to
 * a staging branch instead, to which its owner can fast-forward.
 */
export function openPlainTarget(run: Run, { repository: url, branch }: QueueRow): Target {
  const { db } = run.store
  const mirror = run.mirrors.of(url)
  const staging = stagingBranchOf(branch)
  const findCheckout = async () => (await listCheckouts(url)).find((checkout) => checkout.branch === branch)
  const swap = (name: string, from: string | undefined, to: string) =>
    swapRef(mirror, url, { ref: `refs/heads/${name}`, from, to }).catch((error) => {
      if (!/checked out branch|currently checked out/.test(messageOf(error))) throw error
      throw new OxfleetError(
        'git_failed',
        `${name} is in use, as during a rebase, and is moved when it is free.`,
      )
    })
  const stagedAs = (commit: string, path: string): LandingPatch => ({
    ...landedAs(commit),
    state: 'staged',
    reason: `${branch} is checked out. To move it: git -C ${quoteForShell(path)} merge --ff-only ${quoteForShell(staging)}`,
  })

  return {
    mirror,
    pollMs: POLL_MS,
    headOf: ({ work }) => work.head,

    async look(entries, train) {
      const patches = new Map<string, LandingPatch>()
      let own = await fetchTip({ mirror, url }, branch)
      if (!own) return { patches, tip: undefined }
      // A push may have been made by a worker that died before it could say so.
      const pushed = [
        ...entries.flatMap(({ id, state, commit }) => (state === 'staged' && commit ? { id, commit } : [])),
        ...(train?.cars ?? []).filter(({ id, head }) =>
          entries.some((entry) => entry.id === id && entry.work.head === head),
        ),
      ]
      const ahead = pushed.length > 0 ? await fetchTip({ mirror, url }, staging) : undefined
      const commits = pushed.map(({ commit }) => commit)
      const staged = ahead ? await listStaged((args) => mirror.git(args), own, ahead, commits) : []
      const isStaged = ahead !== undefined && staged.length > 0
      const checkout = isStaged ? await findCheckout() : undefined
      if (isStaged && !checkout) own = (await swap(branch, own, ahead)) === ahead ? ahead : own

      const arrived = await findContained(mirror, own, commits)
      for (const one of pushed) {
        if (arrived.has(one.commit)) patches.set(one.id, landedAs(one.commit))
        else if (checkout && staged.includes(one.commit))
          patches.set(one.id, stagedAs(one.commit, checkout.path))
        else if (!('head' in one)) patches.set(one.id, { state: 'queued', commit: null, reason: null })
      }
      return { patches, tip: checkout ? ahead : own }
    },

    async prepare({ work }) {
      await restoreResult(db, run.mirrors, url, work)
      return {}
    },

    async advance(tip, cars, note) {
      const to = cars.at(-1)?.commit ?? tip
      const checkout = await findCheckout()
      const from = checkout ? await findRef(mirror, url, `refs/heads/${staging}`) : tip
      if ((await swap(checkout ? staging : branch, from, to)) !== to) return undefined
      await note(
        cars.map(({ id, commit }) => [id, checkout ? stagedAs(commit, checkout.path) : landedAs(commit)]),
      )
      return to
    },
  }
}

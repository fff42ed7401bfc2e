import { LRUCache } from 'lru-cache'
import { findLanding } from '../../db/landings/landings.ts'
import { noteMerged } from '../../db/landings/orders.ts'
import { describeWork, type Result, restoreResult } from '../../db/landings/results.ts'
import { findBaseChildren } from '../../db/pull-requests/stack.ts'
import { change } from '../../db/store/change.ts'
import { getChildRow } from '../../db/store/rows.ts'
import { isDealtWith, isOnItsWay } from '../../shared/contracts/landing.ts'
import { isInTarget } from '../../shared/git/apply-work.ts'
import { contains } from '../../shared/git/merge.ts'
import { findRef } from '../../shared/git/remote-refs.ts'
import type { ApiContext } from '../http/context.ts'

/** For each result, the target's commit that was last found to lack it. */
const lacking = new LRUCache<string, string>({ max: 10_000 })

/**
 * Finds the results that a person has merged, by any method, and notes them as landed. A forge says so itself. What
 * cannot be read, as when the repository is away, stays as it is.
 */
export async function noteMergedByHand(api: ApiContext, results: readonly Result[]): Promise<Result[]> {
  const { db } = api.store
  const tips = new Map<string, Promise<string | undefined>>()
  async function findMerge({ child, pull, repository, baseRef }: Result): Promise<string | null | undefined> {
    if (pull) return pull.state === 'merged' ? pull.mergeCommit : undefined
    const mirror = api.mirrors.of(repository)
    const ref = `refs/heads/${baseRef.replace(/^refs\/heads\//, '')}`
    if (!tips.has(repository + ref)) tips.set(repository + ref, findRef(mirror, repository, ref))
    const tip = await tips.get(repository + ref)
    if (!tip || lacking.get(child.id) === tip) return undefined
    const work = await describeWork(db, api, child)
    await mirror.fetch(repository, tip)
    await restoreResult(db, api.mirrors, repository, work)
    if (await contains(mirror, tip, work.head)) return tip
    // Until what it builds on has landed, a target may seem to have its changes only because it has neither.
    for (const { id } of await findBaseChildren(db, child.id)) {
      if ((await findLanding(db, (await getChildRow(db, id)).landingId))?.state !== 'landed') return undefined
    }
    if (await isInTarget(mirror, tip, work)) return tip
    lacking.set(child.id, tip)
    return undefined
  }

  const after: Result[] = []
  for (const result of results) {
    const { child, landing, followsUp } = result
    const isQueues = landing !== null && (isOnItsWay(landing) || landing === 'staged')
    const commit =
      isQueues || isDealtWith(landing) || followsUp
        ? undefined
        : await findMerge(result).catch(() => undefined)
    if (commit)
      await change(api.store, [child.conversationId], (change) => noteMerged(change, api, child.id, commit))
    after.push(commit ? { ...result, landing: 'landed' } : result)
  }
  return after
}

import { findLanding } from '../../db/landings/landings.ts'
import type { Order } from '../../db/landings/orders.ts'
import { describeWork, findFirst, findLatest, findTarget, restoreResult } from '../../db/landings/results.ts'
import { getPullRequest } from '../../db/pull-requests/pull-requests.ts'
import { findBaseChildren } from '../../db/pull-requests/stack.ts'
import type { ChildRow, LandingWork } from '../../db/schema/index.ts'
import { getChildRow } from '../../db/store/rows.ts'
import { isDealtWith, type LandingView } from '../../shared/contracts/landing.ts'
import { applyWork } from '../../shared/git/apply-work.ts'
import { resolveBase } from '../../shared/git/resolve-base.ts'
import { clip, hideUrlCredentials } from '../../shared/text/text.ts'
import type { ApiContext } from '../http/context.ts'

/** The order in which work would land, and where it would conflict with the target or with what goes before it. Nothing is stored. */
export async function previewLanding(
  api: ApiContext,
  ids: readonly string[],
  { isNamed }: Order,
): Promise<LandingView[]> {
  const { db } = api.store
  const views = new Map<string, LandingView>()
  const tips = new Map<string, string>()

  async function add(id: string): Promise<LandingView | undefined> {
    const child = await findLatest(db, await findFirst(db, await getChildRow(db, id)))
    const known = await findLanding(db, child.landingId)
    if (views.has(child.id) || isDealtWith(known?.state) || known?.state === 'staged')
      return views.get(child.id)
    const work = known?.work ?? (await describeWork(db, api, child))
    const below: (LandingView | undefined)[] = []
    for (const base of await findBaseChildren(db, child.id)) below.push(await add(base.id))
    const stuck = below.find((view) => view && view.state !== 'queued')

    const { repository, branch } = await findTarget(db, child)
    const conflicts = stuck || (work.concern && !isNamed) ? [] : await apply(child, repository, branch, work)
    const [state, reason] =
      work.concern && !isNamed
        ? (['held', work.concern] as const)
        : stuck
          ? (['waiting', `It builds on "${clip(stuck.taskId, 100)}".`] as const)
          : conflicts.length > 0
            ? ([
                'repairing',
                `It conflicts in ${clip(conflicts.join(', '), 300)}, and would go back to its author.`,
              ] as const)
            : (['queued', null] as const)
    const view = {
      ...{ childId: child.id, taskId: child.taskId, title: clip(child.title, 200), state, reason, conflicts },
      ...{
        repository: hideUrlCredentials(repository),
        target: branch,
        commit: null,
        repairs: 0,
        flaky: null,
      },
    }
    views.set(child.id, view)
    return view
  }

  async function apply({ pullRequestId }: ChildRow, repository: string, branch: string, work: LandingWork) {
    const mirror = api.mirrors.of(repository)
    const known = tips.get(repository + branch)
    const tip = known ?? (await resolveBase(repository, branch, mirror)).commit
    if (!known) await mirror.fetch(repository, tip)
    const pushed = pullRequestId && (await getPullRequest(db, pullRequestId)).head
    const head = pushed || work.head
    await (pushed ? mirror.fetch(repository, head) : restoreResult(db, api.mirrors, repository, work))
    const { commit, conflicts } = await applyWork(
      mirror,
      tip,
      { ...work, head },
      { ...work, method: 'merge' },
    )
    tips.set(repository + branch, conflicts.length > 0 ? tip : commit)
    return conflicts
  }

  for (const id of ids) await add(id)
  return [...views.values()]
}

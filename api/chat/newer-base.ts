import { getSource } from '../../db/checkpoints/restore-work.ts'
import { findTarget } from '../../db/landings/results.ts'
import { getChildRow } from '../../db/store/rows.ts'
import { contains } from '../../shared/git/merge.ts'
import { findRef } from '../../shared/git/remote-refs.ts'
import type { ApiContext } from '../http/context.ts'

/** The commit to which a child's base branch has moved on, if it has and can be read. */
export async function findNewerBase(
  { store: { db }, mirrors }: ApiContext,
  childId: string,
): Promise<string | undefined> {
  const { repository, branch } = await findTarget(db, await getChildRow(db, childId))
  const { baseCommit } = await getSource(db, childId)
  const mirror = mirrors.of(repository)
  async function find(): Promise<string | undefined> {
    const tip = await findRef(mirror, repository, `refs/heads/${branch}`)
    if (!tip || tip === baseCommit) return undefined
    for (const commit of [tip, baseCommit]) await mirror.fetch(repository, commit)
    return (await contains(mirror, tip, baseCommit)) ? tip : undefined
  }
  return find().catch(() => undefined)
}

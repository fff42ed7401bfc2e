import { contains } from '../../shared/git/merge.ts'
import type { Mirrors } from '../../shared/git/mirror.ts'
import { findRef } from '../../shared/git/remote-refs.ts'
import { getSource } from '../checkpoints/restore-work.ts'
import { getChildRow } from '../store/rows.ts'
import type { Db } from '../store/store.ts'
import { findTarget } from './results.ts'

/** The commit to which a child's base branch has moved on, if it has and can be read. */
export async function findNewerBase(db: Db, mirrors: Mirrors, childId: string): Promise<string | undefined> {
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

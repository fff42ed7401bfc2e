import { sql } from 'drizzle-orm'
import { hasArrived, OPEN_LANDING_STATES } from '../../shared/contracts/landing.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { clip } from '../../shared/text/text.ts'
import { readContinuations } from '../dispatches/continue-children.ts'
import { stopChild } from '../lifecycle/orders.ts'
import { lookAgain } from '../pull-requests/look-again.ts'
import { findPublication } from '../pull-requests/publications.ts'
import { noteAct } from '../receipts/acts.ts'
import { type ChildRow, children, dependencies } from '../schema/index.ts'
import { type Change, subjectOf } from '../store/change.ts'
import { findLastCompleted, getChildRow } from '../store/rows.ts'
import { isAmong, uuids } from '../store/sql.ts'
import type { Db } from '../store/store.ts'
import { requestSync } from '../sync-jobs/sync-jobs.ts'
import { findLanding, updateLanding } from './landings.ts'
import { addLanding } from './orders.ts'
import { findFirst, findLatest, type Setting } from './results.ts'

const refuse = (message: string) => new OxfleetError('not_landable', message)

/** Drops a child's result, with its retries. Its pull request is closed, and its branch stays until it is cleaned away. */
export async function discard(change: Change, setting: Setting, given: ChildRow) {
  const { tx } = change
  const first = await findFirst(tx, given)
  if (first.parentId) throw refuse(`It works for the child ${first.parentId}. Discard that one.`)
  for (const { id, state } of [first, ...(await readContinuations(tx, [first.id]))(first.id)]) {
    if (!isFinal(state) || (await findPublication(tx, id))?.state === 'pending')
      throw new OxfleetError('child_not_final', `The child ${id} has not ended. Cancel it first.`)
  }
  const latest = await findLatest(tx, first)
  const known = await findLanding(tx, latest.landingId)
  if (known && hasArrived(known.state)) {
    const where = known.state === 'landed' ? 'has landed' : 'is staged, and other work may build on it,'
    throw refuse(`Its work ${where} as ${known.commit}. Revert that commit instead.`)
  }

  const dropped = { state: 'discarded', reason: null, repairId: null } as const
  if (known?.repairId) await stopChild(change, known.repairId, null)
  if (known) await updateLanding(change, known.id, dropped)
  const { id, queueId } = known ?? (await addLanding(change, setting, [latest], dropped))
  const tries = [first.id, ...(await listUnlanded(tx, latest))]
  await tx
    .update(children)
    .set({ landingId: id })
    .where(sql`${isAmong(children.id, tries)} and ${children.landingId} is null`)
  await requestSync(change, 'landings', queueId)
  if (latest.pullRequestId) await lookAgain(change, latest.pullRequestId)
  await noteAct(change, subjectOf(latest), 'discarded')

  const dependents = await listDependents(tx, tries)
  const reason = `It includes the work of "${clip(first.taskId, 100)}", which was discarded.`
  for (const dependent of dependents) {
    const landing = await findLanding(tx, (await getChildRow(tx, dependent.id)).landingId)
    if (landing && OPEN_LANDING_STATES.includes(landing.state) && !hasArrived(landing.state))
      await updateLanding(change, landing.id, { state: 'failed', reason })
  }
  return { dependents }
}

/** A child and the earlier tries that it goes on from, as far as those are no other landing's. */
async function listUnlanded(db: Db, child: ChildRow): Promise<string[]> {
  const earlier = await findLastCompleted(db, child.continues)
  const isSame = earlier && (earlier.landingId === null || earlier.landingId === child.landingId)
  return [child.id, ...(isSame ? await listUnlanded(db, earlier) : [])]
}

async function listDependents(db: Db, ids: string[]) {
  const rows = await db.execute<{ id: string; taskId: string }>(sql`
    with recursive above(id) as (
      select unnest(${uuids(ids)})
      union select d.child_id from above join ${dependencies} d on d.depends_on_id = above.id and d.kind in ('start', 'integrated'))
    select c.id, c.task_id as "taskId" from above join ${children} c using (id) where c.id <> all(${uuids(ids)}) order by c.position`)
  return [...rows]
}

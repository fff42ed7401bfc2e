import type { LandingPatch } from '../../../db/landings/landings.ts'
import { readProgress } from '../../../db/landings/trials.ts'
import { findPublication } from '../../../db/pull-requests/publications.ts'
import { hasArrived, isOnItsWay } from '../../../shared/contracts/landing.ts'
import { applyWork, takeInTarget, treeOf } from '../../../shared/git/apply-work.ts'
import { needsPerson } from '../../../shared/lifecycle/blockers.ts'
import { clip, oneLine } from '../../../shared/text/text.ts'
import { failIfExpired, sendBack } from './repair.ts'
import type { Round } from './round.ts'
import { type Entry, landedAs } from './target.ts'

const ITS_TURN = 'its turn'

const nameOf = ({ taskId }: { taskId: string }): string => `"${clip(oneLine(taskId), 100)}"`

/** A repair that succeeds comes back by its publication. This sees to those that fail or wait. */
export async function watchRepairs(round: Round): Promise<void> {
  const { db } = round.run.store
  const repairing = round.entries.flatMap(({ id, repairId, state }) =>
    repairId ? { id, repairId, state } : [],
  )
  const progress = await readProgress(
    db,
    repairing.map(({ repairId }) => repairId),
  )
  for (const { id, repairId, state: before } of repairing) {
    const { state, blockedBy, error } = progress.get(repairId) ?? {}
    const publication = state === 'completed' ? await findPublication(db, repairId) : undefined
    const cause = publication?.state === 'failed' ? publication.error : error
    const its = `Its repair, the child ${repairId},`
    if (state === 'failed' || state === 'cancelled' || publication?.state === 'failed') {
      const how = cause ? `failed (${cause.code}): ${clip(cause.message, 1000)}` : 'was cancelled.'
      round.set(id, { state: 'failed', reason: `${its} ${how}`, repairId: null })
    } else if (state === 'completed' && !publication)
      round.set(id, { state: 'queued', reason: null, repairId: null })
    else if (blockedBy && needsPerson(blockedBy))
      round.set(id, { state: 'held', reason: `${its} waits. ${blockedBy.message}` })
    else if (before === 'held') round.set(id, { state: 'repairing', reason: `${its} goes on.` })
  }
}

/** What an entry waits for among the landings that it builds on. */
function findBelow(round: Round, { after, pull }: Entry): LandingPatch | undefined {
  for (const below of after.flatMap((id) => round.find(id) ?? [])) {
    // A forge has to retarget a stacked pull request first.
    const isAhead = !pull && round.train.cars.some(({ id }) => id === below.id)
    if (hasArrived(below.state) || isAhead) continue
    const reason = `It builds on ${nameOf(below)}, which`
    if (isOnItsWay(below.state)) return { state: 'waiting', reason: `${reason} has yet to land.` }
    return {
      state: 'held',
      reason: `${reason} ${below.state === 'failed' ? 'could not land' : `is ${below.state}`}.`,
    }
  }
  return undefined
}

/**
 * Repairs of one file would only conflict with each other again, and use up their follow-ups. So they take turns, and a turn
 * lasts until the repaired work has landed.
 */
function findRival(round: Round, entry: Entry): Entry | undefined {
  return round.entries.find(
    (other) =>
      other !== entry &&
      other.repairs > 0 &&
      isOnItsWay(other.state) &&
      other.waitsOn !== ITS_TURN &&
      other.conflicts.some((path) => entry.conflicts.includes(path)),
  )
}

const behind = (rival: Entry): LandingPatch => ({
  waitsOn: ITS_TURN,
  state: 'waiting',
  reason: `It conflicts in a file that ${nameOf(rival)} is being repaired in, and goes back to its author after that.`,
})

/** Adds an entry to the line, or sends it back to its author. Gives what its landing is then. */
async function board(round: Round, entry: Entry): Promise<LandingPatch> {
  const { run, queue, target, train } = round
  const { mirror } = target
  const { work, method } = entry
  if (work.concern && !entry.isNamed)
    return { state: 'held', reason: `${work.concern}\nTo land it all the same: oxfleet land ${entry.id}` }
  const below = findBelow(round, entry)
  if (below) return below
  const rival = entry.waitsOn === ITS_TURN ? findRival(round, entry) : undefined
  if (rival) return behind(rival)
  const overlap = `the line on ${train.tip}`
  if (entry.waitsOn === overlap && train.cars.length > 0) return {}
  const learnt = await target.prepare(entry)
  if (learnt.state) return learnt
  round.set(entry.id, learnt)

  const head = target.headOf(entry) ?? ''
  const own = { head, replaced: work.replaced }
  const last = train.cars.at(-1)?.commit ?? train.base
  const { commit, tree, conflicts } = await applyWork(mirror, last, own, { method, message: work.message })
  if (conflicts.length === 0 && tree !== (await treeOf(mirror, last))) {
    train.cars.push({ id: entry.id, head, commit })
    return { state: 'validating', reason: null, waitsOn: null }
  }
  const isOnTarget = last === train.tip
  if (conflicts.length === 0 && isOnTarget) return landedAs(last, `${queue.branch} had all of it already.`)
  const isOnLine = entry.after.some((id) => train.cars.some((car) => car.id === id))
  const real = isOnTarget ? conflicts : isOnLine ? [] : (await takeInTarget(mirror, train.tip, own)).conflicts
  // It would meet those in line next, so its author gets all of that at once.
  if (real.length === 0 || (train.cars.length > 0 && conflicts.length > real.length))
    return {
      state: 'waiting',
      reason: 'It overlaps with work that is ahead of it in line.',
      waitsOn: overlap,
    }
  round.set(entry.id, { conflicts: real })
  const ahead = findRival(round, entry)
  return ahead ? behind(ahead) : sendBack(run, queue, { entry, head, tip: train.tip })
}

/** Fills the line. Repaired work goes first, before more lands that it could conflict with. */
export async function lineUp(round: Round): Promise<void> {
  const { batch, atOnce } = round.rules
  const inLine = new Set(round.train.cars.map(({ id }) => id))
  const outside = round.entries.filter(
    ({ id, state, repairId }) => !inLine.has(id) && !repairId && state !== 'staged',
  )
  for (const entry of outside.toSorted((a, b) => Math.sign(b.repairs) - Math.sign(a.repairs))) {
    if (round.train.cars.length < batch * atOnce)
      round.set(entry.id, await board(round, entry).catch(failIfExpired))
    else if (entry.state === 'validating' || entry.state === 'paused')
      round.set(entry.id, { state: 'queued', reason: null })
  }
}

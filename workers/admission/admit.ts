import { isDeepStrictEqual } from 'node:util'
import type { Decision } from '../../db/admission/apply-admissions.ts'
import type { AdmissionSnapshot, WaitingChild } from '../../db/admission/load-snapshot.ts'
import { awaitingClaim, awaitingDependencies } from '../../shared/blockers.ts'
import type { Config } from '../../shared/config/schema.ts'
import { type Blocker, blockedBy } from '../../shared/contracts/receipts.ts'
import { findMissingSetting } from '../../shared/plan.ts'
import { Capacity, type Dispatch } from './capacity.ts'
import { findSpentCeiling } from './ceilings.ts'
import { findDoomed } from './find-doomed.ts'
import { LaneRoom } from './lane-room.ts'

/**
 * A dispatch that holds no lease this long after it was made gets one despite the lanes' queues, which are fair to
 * it.
 */
const SHUT_OUT_MS = 30_000

/** Decides which waiting children start, and why each of the others waits. It gives only what would change. */
export function admit(snapshot: AdmissionSnapshot, config: Config, now: Date): Decision[] {
  const decisions: Decision[] = []
  const wait = (child: WaitingChild, state: 'queued' | 'quota-blocked', why: Blocker) => {
    if (child.state !== state || !isDeepStrictEqual(child.blockedBy, why)) {
      decisions.push({ child, state, blockedBy: why })
    }
  }

  const doomed = findDoomed(snapshot.unmet)
  const unmet = new Map(snapshot.unmet.map(({ childId }): [string, string[]] => [childId, []]))
  for (const { childId, taskId } of snapshot.unmet) unmet.get(childId)?.push(taskId)
  const lines = new Map(
    snapshot.dispatches.map((dispatch) => {
      const ready: WaitingChild[] = []
      return [
        dispatch.id,
        { dispatch, ready, ceiling: findSpentCeiling(dispatch.account, snapshot.today, config, now) },
      ]
    }),
  )
  for (const child of snapshot.waiting) {
    const [error, needs, line] = [doomed.get(child.id), unmet.get(child.id), lines.get(child.dispatchId)]
    // A restart with a key or a profile missing must not fail a night's work.
    const missing = findMissingSetting(child, config)
    if (error) decisions.push({ child, state: 'failed', error })
    else if (needs) wait(child, 'queued', awaitingDependencies(needs))
    else if (child.claim && child.claim !== 'held') wait(child, 'queued', awaitingClaim)
    else if (missing) wait(child, 'queued', blockedBy('capability_unavailable', missing.message, missing))
    else if (line?.ceiling) wait(child, 'quota-blocked', line.ceiling)
    else line?.ready.push(child)
  }

  // Each lease goes to the dispatch that holds the fewest, so a large one cannot starve those that came later.
  const capacity = new Capacity(snapshot, config)
  const lanes = new LaneRoom(snapshot, config, now)
  for (const { dispatch, ready } of lines.values()) {
    for (const child of ready)
      lanes.offerProber(child, () => typeof capacity.find(dispatch, child) === 'string')
  }
  function findRoom(dispatch: Dispatch, child: WaitingChild): string | Blocker {
    const room = lanes.findExhaustion(child) ?? capacity.find(dispatch, child)
    const isShutOut =
      capacity.leasesOf(dispatch) === 0 && now.getTime() - dispatch.createdAt.getTime() > SHUT_OUT_MS
    return typeof room !== 'string' || isShutOut ? room : (lanes.findStandingQueue(child) ?? room)
  }
  const contenders = [...lines.values()]
  while (contenders.length > 0) {
    const line = contenders.reduce((a, b) =>
      capacity.leasesOf(b.dispatch) < capacity.leasesOf(a.dispatch) ? b : a,
    )
    const child = line.ready.find((child) => typeof findRoom(line.dispatch, child) === 'string')
    const pool = child && findRoom(line.dispatch, child)
    if (child && typeof pool === 'string') {
      capacity.take(line.dispatch, child, pool)
      lanes.cover({ ...child, hasRunBefore: child.attempt > 0 })
      line.ready.splice(line.ready.indexOf(child), 1)
      decisions.push({ child, state: 'admitted', pool })
    } else {
      contenders.splice(contenders.indexOf(line), 1)
    }
  }

  for (const { dispatch, ready } of lines.values()) {
    for (const child of ready) {
      const lack = findRoom(dispatch, child)
      if (typeof lack !== 'string') {
        wait(child, lack.code === 'lanes_exhausted' ? 'quota-blocked' : 'queued', lack)
      }
    }
  }
  return decisions
}

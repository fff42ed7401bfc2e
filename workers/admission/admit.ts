import { isDeepStrictEqual } from 'node:util'
import type { Admission, Ruling } from '../../db/admission/apply-admissions.ts'
import { type AdmissionSnapshot, listUnmet, type WaitingChild } from '../../db/admission/load-snapshot.ts'
import { findHindrance } from '../../shared/admission/gates.ts'
import { LeaseRoom } from '../../shared/admission/lease-room.ts'
import { awaitingPeer, findTwin } from '../../shared/admission/peers.ts'
import { awaitsPeer } from '../../shared/admission/terms.ts'
import type { Config } from '../../shared/config/schema.ts'
import { type Blocker, blockedBy } from '../../shared/contracts/receipts.ts'
import { findMissingSetting } from '../../shared/planning/missing-setting.ts'
import { compareReady, explainOrder } from '../../shared/planning/order.ts'
import { explainDeferral } from '../../shared/planning/select-profile.ts'
import { findSpentCeiling } from './ceilings.ts'
import { findDoomed } from './find-doomed.ts'
import { LaneRoom } from './lane-room.ts'
import { ProfileRoom } from './profile-room.ts'
import { type Dispatch, isSeat, SeatRoom } from './seat-room.ts'

/**
 * A dispatch that holds no lease this long after it was made gets one despite the lanes' queues, which are fair to
 * it.
 */
const SHUT_OUT_MS = 30_000

const QUOTAS: Blocker['code'][] = [
  'lanes_exhausted',
  'cost_ceiling',
  'cloud_quota',
  'cloud_capacity',
  'quota_unknown',
]

/** Decides which waiting children start, and why each of the others waits. It gives only what would change. */
export function admit(snapshot: AdmissionSnapshot, config: Config, now: Date): Ruling[] {
  const rulings: Ruling[] = []
  const wait = (child: WaitingChild, state: 'queued' | 'quota-blocked', why: Blocker) => {
    if (child.state !== state || !isDeepStrictEqual(child.blockedBy, why)) {
      rulings.push({ child, state, blockedBy: why })
    }
  }

  const doomed = findDoomed(snapshot.unmet)
  const unmet = listUnmet(snapshot)
  const lines = new Map(
    snapshot.dispatches.map((dispatch) => {
      const ready: WaitingChild[] = []
      return [
        dispatch.id,
        { dispatch, ready, ceiling: findSpentCeiling(dispatch.account, snapshot.today, config, now) },
      ]
    }),
  )
  for (const waiting of snapshot.waiting.toSorted(compareReady)) {
    const line = lines.get(waiting.dispatchId)
    if (!line) continue
    const { dispatch, ceiling } = line
    const { policy } = dispatch
    const child = policy.childModel ? { ...waiting, model: waiting.model ?? policy.childModel } : waiting
    const [error, hindrance] = [doomed.get(child.id), findHindrance(child, dispatch, unmet.get(child.id))]
    // A restart with a key or a profile missing must not fail a night's work.
    const missing = findMissingSetting(child, config)
    if (error) rulings.push({ child, state: 'failed', error })
    else if (hindrance) wait(child, 'queued', hindrance)
    else if (awaitsPeer(child)) {
      const opening = { dispatch, child, authors: snapshot.authors.get(child.id) ?? [] }
      wait(
        child,
        'queued',
        findTwin(opening, snapshot.leases) ?? awaitingPeer(opening, snapshot.peers, config, now),
      )
    } else if (missing) wait(child, 'queued', blockedBy('capability_unavailable', missing.message, missing))
    else if (ceiling && child.stage === 'work') wait(child, 'quota-blocked', ceiling)
    else line.ready.push(child)
  }

  // Each lease goes to the conversation that holds the fewest, and within it to the dispatch that does, so a large one
  // cannot starve those that came later.
  const leases = new LeaseRoom(snapshot, config)
  const seats = new SeatRoom(snapshot, config, now)
  const findSeat = (dispatch: Dispatch, child: WaitingChild) =>
    leases.find(dispatch, child) ?? seats.find(dispatch, child)
  const lanes = new LaneRoom(snapshot, config, now)
  for (const { dispatch, ready } of lines.values()) {
    for (const child of ready) lanes.offerProber(child, () => isSeat(findSeat(dispatch, child)))
  }
  const profiles = new ProfileRoom(snapshot, config)
  function findRoom(dispatch: Dispatch, waiting: WaitingChild): Admission | Blocker {
    if (waiting.stage === 'check') {
      const room = findSeat(dispatch, waiting)
      return isSeat(room) ? { ...room, profile: waiting.profile, decisions: [] } : room
    }
    const choice = profiles.find(waiting)
    if ('code' in choice) return choice
    const child = choice.profile === waiting.profile ? waiting : { ...waiting, profile: choice.profile }
    const room = lanes.findExhaustion(child) ?? findSeat(dispatch, child)
    if (!isSeat(room)) return room
    const isShutOut =
      leases.leasesOf(dispatch) === 0 && now.getTime() - dispatch.createdAt.getTime() > SHUT_OUT_MS
    return (isShutOut ? undefined : lanes.findStandingQueue(child)) ?? { ...room, ...choice }
  }
  const contenders = [...lines.values()]
  while (contenders.length > 0) {
    const line = contenders.reduce((a, b) => (leases.holdsLess(b.dispatch, a.dispatch) ? b : a))
    const child = line.ready.find((child) => isSeat(findRoom(line.dispatch, child)))
    const seat = child && findRoom(line.dispatch, child)
    if (child && seat && isSeat(seat)) {
      leases.take(line.dispatch, child)
      seats.take(line.dispatch, seat)
      if (child.stage === 'work') profiles.take(seat.profile)
      const wire = lanes.chooseWire({ ...child, profile: seat.profile })
      lanes.cover({ ...child, profile: seat.profile, wire, hasRunBefore: child.attempt > 0 })
      line.ready.splice(line.ready.indexOf(child), 1)
      rulings.push({
        child,
        state: 'admitted',
        ...seat,
        wire,
        reasoningEffort: line.dispatch.policy.reasoningEffort,
        decisions: child.wish ? [explainOrder(child), ...seat.decisions] : [],
      })
    } else {
      contenders.splice(contenders.indexOf(line), 1)
    }
  }

  for (const { dispatch, ready } of lines.values()) {
    for (const child of ready) {
      const lack = findRoom(dispatch, child)
      if (isSeat(lack)) continue
      if (lack.resource === 'profile_concurrency' && child.wish?.overflow === 'defer' && !child.isDeferred) {
        rulings.push({
          child,
          state: 'queued',
          blockedBy: lack,
          deferral: explainDeferral(lack.scope ?? child.profile),
        })
      } else wait(child, QUOTAS.includes(lack.code) ? 'quota-blocked' : 'queued', lack)
    }
  }
  return rulings
}

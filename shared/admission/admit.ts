import { isDeepStrictEqual } from 'node:util'
import type { Config } from '../config/schema.ts'
import { isFinal } from '../contracts/phases.ts'
import type { Failure } from '../contracts/receipts.ts'
import { type Blocker, blockedBy } from '../contracts/receipts.ts'
import { findMissingSetting } from '../planning/check-tasks.ts'
import { compareReady, explainOrder } from '../planning/order.ts'
import { explainDeferral } from '../planning/select-profile.ts'
import { checkReadiness } from './gates.ts'
import { HostCapacity, isPlacement } from './host-capacity.ts'
import { LaneCapacity } from './lane-capacity.ts'
import { LeaseCapacity } from './lease-capacity.ts'
import { MoneyCapacity } from './money-capacity.ts'
import { awaitingPeer, findTwin } from './peers.ts'
import { ProfileCapacity } from './profile-capacity.ts'
import type { Admission, AdmissionSnapshot, Ruling, WaitingChild } from './snapshot.ts'
import { awaitsPeer, listUnmet, type OpenDispatch } from './snapshot.ts'

/**
 * A dispatch that holds no lease this long after it was made gets one despite the lanes' queues, which are fair to
 * it.
 */
const SHUT_OUT_MS = 30_000

/** Decides which waiting children start, and why each of the others waits. It gives only what would change. */
export function admit(snapshot: AdmissionSnapshot, config: Config, now: Date): Ruling[] {
  const rulings: Ruling[] = []
  const wait = (child: WaitingChild, blockedBy: Blocker) => {
    if (!isDeepStrictEqual(child.blockedBy, blockedBy)) rulings.push({ child, type: 'blocked', blockedBy })
  }

  const doomed = findDoomed(snapshot.unmet)
  const unmet = listUnmet(snapshot)
  const lines = new Map(
    snapshot.dispatches.map((dispatch) => {
      const ready: WaitingChild[] = []
      return [dispatch.id, { dispatch, ready }]
    }),
  )
  const money = new MoneyCapacity(snapshot, config, now)
  const inOrder = snapshot.waiting.toSorted(
    (a, b) => compareReady(a, b) || money.spentBy(b) - money.spentBy(a),
  )
  for (const waiting of inOrder) {
    const line = lines.get(waiting.dispatchId)
    if (!line) continue
    const { dispatch } = line
    const { policy } = dispatch
    const child = policy.childModel ? { ...waiting, model: waiting.model ?? policy.childModel } : waiting
    const [error, unready] = [doomed.get(child.id), checkReadiness(child, dispatch, unmet.get(child.id))]
    // A restart with a key or a profile missing must not fail a night's work.
    const missing = findMissingSetting(child, config)
    if (error) rulings.push({ child, type: 'dependency-failed', error })
    else if (unready) wait(child, unready)
    else if (awaitsPeer(child)) {
      const opening = { dispatch, child, authors: snapshot.authors.get(child.id) ?? [] }
      wait(child, findTwin(opening, snapshot.leases) ?? awaitingPeer(opening, snapshot.peers, config, now))
    } else if (missing) wait(child, blockedBy('capability_unavailable', missing.message, missing))
    else line.ready.push(child)
  }

  // Each lease goes to the conversation that holds the fewest, and within it to the dispatch that does, so a large one
  // cannot starve those that came later.
  const leases = new LeaseCapacity(snapshot, config)
  const hosts = new HostCapacity(snapshot, config, now)
  const findPlacement = (dispatch: OpenDispatch, child: WaitingChild) =>
    leases.find(dispatch, child) ?? hosts.find(dispatch, child)
  const lanes = new LaneCapacity(snapshot, config, now)
  for (const { dispatch, ready } of lines.values()) {
    for (const child of ready)
      lanes.offerProber(
        child,
        () => !money.find(dispatch, child) && isPlacement(findPlacement(dispatch, child)),
      )
  }
  const profiles = new ProfileCapacity(snapshot, config)
  function findCapacity(dispatch: OpenDispatch, waiting: WaitingChild): Admission | Blocker {
    if (waiting.mode === 'validate') {
      const placement = findPlacement(dispatch, waiting)
      return isPlacement(placement) ? { ...placement, profile: waiting.profile, decisions: [] } : placement
    }
    const choice = profiles.find(waiting)
    if ('code' in choice) return choice
    const child = choice.profile === waiting.profile ? waiting : { ...waiting, profile: choice.profile }
    const placement =
      money.find(dispatch, child) ?? lanes.findExhaustion(child) ?? findPlacement(dispatch, child)
    if (!isPlacement(placement)) return placement
    const isShutOut =
      leases.leasesOf(dispatch) === 0 && now.getTime() - dispatch.createdAt.getTime() > SHUT_OUT_MS
    return (isShutOut ? undefined : lanes.findStandingQueue(child)) ?? { ...placement, ...choice }
  }
  const contenders = [...lines.values()]
  while (contenders.length > 0) {
    const line = contenders.reduce((a, b) => (leases.holdsLess(b.dispatch, a.dispatch) ? b : a))
    const child = line.ready.find((child) => isPlacement(findCapacity(line.dispatch, child)))
    const placement = child && findCapacity(line.dispatch, child)
    if (child && placement && isPlacement(placement)) {
      leases.take(line.dispatch, child)
      hosts.take(line.dispatch, placement)
      if (child.mode === 'work') {
        profiles.take(placement.profile)
        money.take(line.dispatch, { ...child, profile: placement.profile })
      }
      const wire = lanes.chooseWire({ ...child, profile: placement.profile })
      lanes.cover({ ...child, profile: placement.profile, wire, hasRunBefore: child.attempt > 0 })
      line.ready.splice(line.ready.indexOf(child), 1)
      rulings.push({
        child,
        type: 'admitted',
        ...placement,
        wire,
        reasoningEffort: line.dispatch.policy.reasoningEffort,
        decisions: child.profileRequest ? [explainOrder(child), ...placement.decisions] : [],
      })
    } else {
      contenders.splice(contenders.indexOf(line), 1)
    }
  }

  for (const { dispatch, ready } of lines.values()) {
    for (const child of ready) {
      const lack = findCapacity(dispatch, child)
      if (isPlacement(lack)) continue
      if (
        lack.resource === 'profile_concurrency' &&
        child.profileRequest?.overflow === 'defer' &&
        !child.isDeferred
      ) {
        rulings.push({
          child,
          type: 'blocked',
          blockedBy: lack,
          deferral: explainDeferral(lack.scope ?? child.profile),
        })
      } else wait(child, lack)
    }
  }
  return rulings
}

/** The children that can never start because a dependency, however far back, ended without completing. */
export function findDoomed(edges: AdmissionSnapshot['unmet']): Map<string, Failure> {
  const unmet = edges.filter(({ isNeeded }) => isNeeded)
  const edgesTo = new Map(unmet.map(({ id }): [string, typeof unmet] => [id, []]))
  for (const edge of unmet) edgesTo.get(edge.id)?.push(edge)

  const doomed = new Map<string, Failure>()
  const broken = unmet.filter(({ state }) => isFinal(state))
  // The list grows as it is walked.
  for (const { childId, taskId, state } of broken) {
    if (doomed.has(childId)) continue
    const message = `It depends on "${taskId}", which ${state === 'cancelled' ? 'was cancelled' : 'failed'}.`
    doomed.set(childId, { code: 'dependency_failed', message })
    broken.push(...(edgesTo.get(childId) ?? []))
  }
  return doomed
}

import { findHindrance } from '../../shared/admission/gates.ts'
import { LeaseRoom } from '../../shared/admission/lease-room.ts'
import { findTwin, findUnfitness, mayWorkIn, type Peer } from '../../shared/admission/peers.ts'
import { awaitsPeer } from '../../shared/admission/terms.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { Page, PageRequest } from '../../shared/contracts/http.ts'
import type { OpenTask } from '../../shared/contracts/peers.ts'
import { conflict, notFound, OxfleetError } from '../../shared/errors.ts'
import { isFinal } from '../../shared/lifecycle.ts'
import { compareReady } from '../../shared/planning/order.ts'
import { hideUrlCredentials } from '../../shared/text.ts'
import { reserveLease } from '../admission/apply-admissions.ts'
import {
  listUnmet,
  listWaitingConversations,
  loadAdmissionSnapshot,
  type StoredSnapshot,
} from '../admission/load-snapshot.ts'
import { takeAdmissionTurn } from '../admission/take-turn.ts'
import { change } from '../change.ts'
import { moveChildren } from '../dispatches/move-children.ts'
import { getChildRow } from '../dispatches/read-children.ts'
import { getDispatchRow } from '../dispatches/read-dispatches.ts'
import { getLease, setComputer, updateLease } from '../leases/leases.ts'
import type { LeaseRow } from '../schema/index.ts'
import type { Db, Store } from '../store.ts'
import { expiryOf, isHeld } from './peer-leases.ts'

/** The tasks that wait for a peer, each with what admission's own rules have against this one's having it now. */
function listOpenings(snapshot: StoredSnapshot, peer: Peer, config: Config) {
  const room = new LeaseRoom(snapshot, config)
  const dispatches = new Map(snapshot.dispatches.map((dispatch) => [dispatch.id, dispatch]))
  const unmet = listUnmet(snapshot)
  return snapshot.waiting
    .filter(awaitsPeer)
    .sort(compareReady)
    .flatMap((child) => {
      const dispatch = dispatches.get(child.dispatchId)
      if (!dispatch || !mayWorkIn(peer, dispatch.repository, config)) return []
      const opening = { dispatch, child, authors: snapshot.authors.get(child.id) ?? [] }
      const blocker =
        findUnfitness(peer, opening, config) ??
        findHindrance(child, dispatch, unmet.get(child.id)) ??
        findTwin(opening, snapshot.leases) ??
        room.find(dispatch, child)
      return [{ dispatch, child, blocker }]
    })
}

/** Those that it could claim now come first, in the order in which the fleet would start them. */
export async function listOpenTasks(
  db: Db,
  peer: Peer,
  config: Config,
  { limit, cursor = 0 }: PageRequest,
): Promise<Page<OpenTask>> {
  const conversationIds = await listWaitingConversations(db, { forPeers: true })
  if (conversationIds.length === 0) return { items: [], next: null }
  const all = listOpenings(await loadAdmissionSnapshot(db, conversationIds, new Date(), config), peer, config)
    .sort((a, b) => Number(Boolean(a.blocker)) - Number(Boolean(b.blocker)))
    .map(
      ({ dispatch: { goalId, repository }, child: { id, dispatchId, taskId, title, terms }, blocker }) => ({
        ...{ childId: id, dispatchId, goalId, repository: hideUrlCredentials(repository), taskId, title },
        action: terms.action,
        writeScopes: terms.writeScopes,
        blockedBy: blocker ?? null,
      }),
    )
  return {
    items: all.slice(cursor, cursor + limit),
    next: all.length > cursor + limit ? String(cursor + limit) : null,
  }
}

/** Takes admission's turn, so one of any number of claims wins. The winner's repeat gets the lease that it holds. */
export async function claimTask(
  store: Store,
  config: Config,
  { peer, childId, ttlSeconds }: { peer: Peer; childId: string; ttlSeconds: number },
): Promise<LeaseRow> {
  const { conversationId, dispatchId, forPeers } = await getChildRow(store.db, childId)
  if (!forPeers) throw notFound('task for peers', childId)
  if (!mayWorkIn(peer, (await getDispatchRow(store.db, dispatchId)).repository, config)) {
    throw new OxfleetError('task_repository_not_allowed', 'This token is for other repositories.', {
      status: 403,
    })
  }
  return change(store, [conversationId], async (change) => {
    const { tx, now } = change
    const { leaseId, state, stage } = await getChildRow(tx, childId)
    const last = leaseId ? await getLease(tx, leaseId) : undefined
    if (last && isHeld(last, now) && last.peer) {
      if (last.peer === peer.name) return last
      throw conflict('already_claimed', `${last.peer} holds it until ${last.expiresAt?.toISOString()}.`)
    }
    await takeAdmissionTurn(change)
    const snapshot = await loadAdmissionSnapshot(tx, [conversationId], now, config)
    const waiting = snapshot.waiting.filter(({ id }) => id === childId)
    const [opening] = listOpenings({ ...snapshot, waiting }, peer, config)
    if (!opening) {
      throw conflict(
        'not_open',
        isFinal(state)
          ? `It is already ${state}.`
          : stage === 'work'
            ? 'Its last lease is being judged. Try again in a moment.'
            : 'Work has been returned for it.',
      )
    }
    const { child, blocker } = opening
    if (blocker) throw conflict(blocker.code, blocker.message)

    const reserved = await reserveLease(change, child, { pool: 'peers', profile: child.profile })
    const expiresAt = expiryOf(reserved, child.profile, ttlSeconds, config, now)
    const granted = { state: 'granted', holder: 'peer', peer: peer.name, expiresAt } as const
    await updateLease(change, reserved, granted)
    await moveChildren(change, [{ ...child, state: 'admitted' }], { state: 'provisioning' }, { wakeAt: null })
    await moveChildren(change, [{ ...child, state: 'provisioning' }], { state: 'running' })
    await setComputer(change, childId, 'active')
    return { ...reserved, ...granted }
  })
}

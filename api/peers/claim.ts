import { reserveLease } from '../../db/admission/apply-admissions.ts'
import { listWaitingConversations, loadAdmissionSnapshot } from '../../db/admission/load-snapshot.ts'
import { getBlob } from '../../db/checkpoints/blobs.ts'
import { restoreBase } from '../../db/checkpoints/restore-work.ts'
import { staleGeneration } from '../../db/leases/leases.ts'
import { expiryOf, giveBack, isHeld, readPeerLease } from '../../db/leases/peer-leases.ts'
import { readSources, type Sources } from '../../db/leases/read-sources.ts'
import { sealPacket } from '../../db/leases/seal-packet.ts'
import { storeStart } from '../../db/lifecycle/peer-work.ts'
import { grantLease } from '../../db/lifecycle/placement.ts'
import type { LeaseRow } from '../../db/schema/index.ts'
import { change, takeAdmissionTurn } from '../../db/store/change.ts'
import { getChildRow, getDispatchRow, getLease } from '../../db/store/rows.ts'
import type { Db, Store } from '../../db/store/store.ts'
import { checkReadiness } from '../../shared/admission/gates.ts'
import { LeaseCapacity } from '../../shared/admission/lease-capacity.ts'
import { findTwin, findUnfitness, mayWorkIn } from '../../shared/admission/peers.ts'
import { awaitsPeer, listUnmet, type Peer, type StoredSnapshot } from '../../shared/admission/snapshot.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { Page, PageRequest } from '../../shared/contracts/http.ts'
import type { Grant, OpenTask } from '../../shared/contracts/peers.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { notFound, OxfleetError } from '../../shared/errors/errors.ts'
import { contains, merge } from '../../shared/git/merge.ts'
import { packFiles } from '../../shared/git/pack-files.ts'
import { describeConflicts } from '../../shared/lifecycle/feedback.ts'
import { compareReady } from '../../shared/planning/order.ts'
import { digestOfJson } from '../../shared/runtime/digest.ts'
import { clip, hideUrlCredentials, oneLine, shellQuote } from '../../shared/text/text.ts'
import { buildBrief } from '../handoff/brief.ts'
import { draftPacket } from '../handoff/draft-packet.ts'
import { listStarts } from '../hosts/assignment.ts'
import type { ApiContext } from '../http/context.ts'
import { workKey } from './access.ts'

/** The tasks that wait for a peer, each with what admission's own rules have against this one's having it now. */
function listOpenings(snapshot: StoredSnapshot, peer: Peer, config: Config) {
  const capacity = new LeaseCapacity(snapshot, config)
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
        checkReadiness(child, dispatch, unmet.get(child.id)) ??
        findTwin(opening, snapshot.leases) ??
        capacity.find(dispatch, child)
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
async function claimTask(
  store: Store,
  config: Config,
  { peer, childId, ttlSeconds }: { peer: Peer; childId: string; ttlSeconds: number },
): Promise<LeaseRow> {
  const { conversationId, dispatchId, forPeers } = await getChildRow(store.db, childId)
  if (!forPeers) throw notFound('task for peers', childId)
  if (!mayWorkIn(peer, (await getDispatchRow(store.db, dispatchId)).repository, config)) {
    throw new OxfleetError('task_repository_not_allowed', 'This token is for other repositories.')
  }
  return change(store, [conversationId], async (change) => {
    const { tx, now } = change
    const { leaseId, state, phase, mode } = await getChildRow(tx, childId)
    const last = leaseId ? await getLease(tx, leaseId) : undefined
    if (last && isHeld(last, now) && last.peer) {
      if (last.peer === peer.name) return last
      throw new OxfleetError(
        'already_claimed',
        `${last.peer} holds it until ${last.expiresAt?.toISOString()}.`,
      )
    }
    await takeAdmissionTurn(change)
    const snapshot = await loadAdmissionSnapshot(tx, [conversationId], now, config)
    const waiting = snapshot.waiting.filter(({ id }) => id === childId)
    const [opening] = listOpenings({ ...snapshot, waiting }, peer, config)
    if (!opening) {
      throw new OxfleetError(
        'not_open',
        isFinal(state)
          ? `It is already ${state}.`
          : mode === 'work' && phase !== 'needs-acceptance'
            ? 'Its last lease is being judged. Try again in a moment.'
            : 'Work has been returned for it.',
      )
    }
    const { child, blocker } = opening
    if (blocker) throw new OxfleetError(blocker.code, blocker.message, { status: 409 })

    const reserved = await reserveLease(change, child, { pool: 'peers', profile: child.profile })
    const expiresAt = expiryOf(reserved, child.profile, ttlSeconds, config, now)
    return grantLease(change, reserved, { peer: peer.name, expiresAt })
  })
}

/** Claims a task, and gives all that the peer needs to work it. `origin` is where the peer reaches this API. */
export async function claim(
  api: ApiContext,
  order: Parameters<typeof claimTask>[2],
  origin: string,
): Promise<Grant> {
  const lease = await claimTask(api.store, api.config, order)
  return toGrant(api, lease, origin).catch(async (error) => {
    // A lease of which its peer was told nothing would only keep others waiting. If this fails too, it runs out.
    if (!lease.packet) await giveBack(api.store, lease).catch(() => {})
    throw error
  })
}

async function toGrant(api: ApiContext, lease: LeaseRow, origin: string): Promise<Grant> {
  const { store, config } = api
  const before = await readSources(store.db, lease)
  if (!before.checkpoint) await mergeStart(api, before)
  const sources = before.checkpoint ? before : await readSources(store.db, lease)
  const packet = await sealPacket(store, lease, draftPacket(sources, api.config, new Date()))
  if (!packet || !sources.checkpoint) throw staleGeneration(lease.generation)

  const { start, head, conflicts = [] } = sources.checkpoint.manifest
  const isTold = sources.child.feedback?.code === 'follow_up' || head !== start
  const [path, key] = [`${origin}/peers/leases/${lease.id}`, workKey(lease)]
  const [url, uploadUrl] = [`${path}/source.git`, `${path}/artifact`]
  const header = shellQuote(`Authorization: Bearer ${key}`)
  const instructions = [
    'In a clone of your own, or after "git init":',
    `git -c http.extraHeader=${header} fetch ${shellQuote(url)} ${head} && git switch --detach ${head}`,
    ...(packet.expectedOutput === 'commit'
      ? [
          'Commit your work, and upload it. The answer has the token to return as "artifact", with the commit:',
          `git bundle create - ${start}..HEAD | curl -sS -H ${header} -T - ${shellQuote(uploadUrl)}`,
        ]
      : ['Change nothing, and return your report as "summary".']),
  ]
  return {
    ...(await readPeerLease(store.db, lease.id)),
    packet,
    packetDigest: digestOfJson(packet),
    brief:
      buildBrief(packet, sources, config) +
      (conflicts.length > 0 && !isTold ? `\n\n${describeConflicts(conflicts)}` : ''),
    source: { url, start, head },
    uploadUrl,
    key,
    instructions: instructions.join('\n'),
  }
}

/** Merges its dependencies, as a host would. The peer is not trusted to, since its diff is measured from here. */
async function mergeStart({ store, mirrors }: ApiContext, sources: Sources): Promise<void> {
  const { lease, child, dispatch } = sources
  const base = child.baseCommit ?? dispatch.baseCommit
  const mirror = await restoreBase(store.db, mirrors, child.id)
  const conflicts = new Set<string>()
  let start: string | undefined
  for (const { taskId, commit, bundle } of listStarts(sources, base)) {
    if (bundle) await mirror.unbundle(bundle, (digest) => getBlob(store.db, digest))
    if (!start || (await contains(mirror, commit, start))) start = commit
    else if (!(await contains(mirror, start, commit))) {
      const message = `Merge ${clip(oneLine(taskId), 100)}`
      const merged = await merge(mirror, { ours: start, theirs: commit }, message)
      for (const path of merged.conflicts) conflicts.add(path)
      start = merged.commit
    }
  }
  await storeStart(store, lease, await packFiles(mirror, base, start ?? base), [...conflicts])
}

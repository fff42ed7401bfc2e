import { isSameRepository } from '../config/repositories.ts'
import type { Config } from '../config/schema.ts'
import { type Blocker, blockedBy } from '../contracts/receipts.ts'
import { listHostNeeds } from '../planning/terms.ts'
import { clip } from '../text/text.ts'
import type { LiveLease, OpenDispatch, Peer, WaitingChild } from './snapshot.ts'

export interface Opening {
  dispatch: OpenDispatch
  child: WaitingChild
  /** For each of its dependencies, the peers that worked on it, the last one last. */
  authors: readonly (readonly string[])[]
}

export const isDormant = ({ seenAt }: Pick<Peer, 'seenAt'>, config: Config, now: Date): boolean =>
  !seenAt || now.getTime() - seenAt.getTime() > config.recovery.peerDormantSeconds * 1000

export const mayWorkIn = ({ repositories }: Peer, repository: string, config: Config): boolean =>
  repositories?.some((own) => isSameRepository(config, own, repository)) ?? true

/** Why this peer may not have the task. Peers are equals, so only the task's own terms tell them apart. */
export function findUnfitness(
  peer: Peer,
  { dispatch, child, authors }: Opening,
  config: Config,
): Blocker | undefined {
  const { terms } = child
  const unfit = (resource: string, message: string) =>
    blockedBy('capability_unavailable', message, { resource, scope: peer.name })
  if (!mayWorkIn(peer, dispatch.repository, config)) {
    return blockedBy('task_repository_not_allowed', `The token of ${peer.name} is for other repositories.`)
  }
  if (terms.excludedAgents?.includes(peer.name))
    return unfit('excluded_agent', `The task excludes ${peer.name}.`)
  if (terms.action === 'review' && authors.flat().includes(peer.name)) {
    return unfit('excluded_agent', `${peer.name} wrote some of the work that it reviews.`)
  }
  const keeper = terms.continuation === 'same_agent_non_delivery' ? authors[0]?.at(-1) : undefined
  if (keeper && keeper !== peer.name)
    return unfit('same_agent', `It stays with ${keeper}, who did the task before it.`)
  const lacking = listHostNeeds(config, terms).filter((needed) => !peer.capabilities.includes(needed))
  return lacking.length > 0
    ? unfit('peer', `${peer.name} is not registered with ${clip(lacking.join(', '), 300)}.`)
    : undefined
}

/** One live lease per goal and task, though two of the goal's dispatches may hold it. A default id names no task. */
export function findTwin(
  { dispatch: { goalId }, child }: Opening,
  leases: readonly LiveLease[],
): Blocker | undefined {
  const isTaken =
    goalId !== null &&
    !/^task-\d+$/.test(child.taskId) &&
    leases.some((lease) => lease.forPeers && lease.goalId === goalId && lease.taskId === child.taskId)
  const message = 'A task of this goal with the same id has a lease in another dispatch.'
  return isTaken
    ? blockedBy('capacity_deferred', message, { resource: 'goal_task', scope: goalId })
    : undefined
}

/** Why an open task waits. Nothing is tried for it, so a dormant peer costs no retry. */
export function awaitingPeer(opening: Opening, peers: readonly Peer[], config: Config, now: Date): Blocker {
  const fit = peers.filter((peer) => !findUnfitness(peer, opening, config))
  if (fit.some((peer) => !isDormant(peer, config, now))) {
    return blockedBy('capacity_deferred', 'Waits for a peer to claim it.', { resource: 'peer' })
  }
  const message =
    fit.length > 0
      ? `Every peer that may claim it is dormant: ${clip(fit.map(({ name }) => name).join(', '), 300)}.`
      : 'No registered peer may claim it.'
  return blockedBy('capability_unavailable', message, { resource: fit.length > 0 ? 'peer' : 'no_peer' })
}

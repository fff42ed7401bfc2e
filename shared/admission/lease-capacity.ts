import { pullRequestRules } from '../config/repositories.ts'
import type { Config } from '../config/schema.ts'
import type { Blocker } from '../contracts/receipts.ts'
import { blockedBy } from '../contracts/receipts.ts'
import { awaitingReviewers } from '../lifecycle/blockers.ts'
import { concurrencyAt } from '../planning/delegation.ts'
import { ScopeLocks } from './scope-locks.ts'
import type { StoredSnapshot } from './snapshot.ts'
import { awaitsPeer, type OpenDispatch, type WaitingChild } from './snapshot.ts'

const isNewWork = ({ attempt, pullRequestId, parentId }: WaitingChild): boolean =>
  attempt === 0 && !pullRequestId && !parentId

/** The budgets and write scopes that every lease counts against, a host's or a peer's, as more are handed out. */
export class LeaseCapacity {
  readonly #config: Config
  readonly #scopes: ScopeLocks
  readonly #byDispatch = new Tally()
  readonly #byConversation = new Tally()
  readonly #byLevel = new Tally()
  readonly #byGoal = new Tally()
  readonly #computers = new Tally()
  readonly #computersByParent = new Tally()
  readonly #unreviewed: Tally
  readonly #maxOpen = new Map<string, number>()
  #inFleet = 0

  constructor({ leases, computers, unreviewed }: StoredSnapshot, config: Config) {
    this.#config = config
    this.#scopes = new ScopeLocks(leases, config)
    this.#unreviewed = new Tally(unreviewed)
    for (const { conversationId, parentId, n } of computers) {
      this.#computers.add(conversationId, n)
      this.#computersByParent.add(parentId, n)
    }
    for (const lease of leases) this.#count({ ...lease, id: lease.dispatchId }, lease)
  }

  leasesOf(dispatch: OpenDispatch): number {
    return this.#byDispatch.of(dispatch.id)
  }

  holdsLess(a: OpenDispatch, b: OpenDispatch): boolean {
    const ofChats = this.#byConversation.of(a.conversationId) - this.#byConversation.of(b.conversationId)
    return (ofChats || this.leasesOf(a) - this.leasesOf(b)) < 0
  }

  /** The first thing that the child lacks. */
  find(dispatch: OpenDispatch, child: WaitingChild): Blocker | undefined {
    const { id, conversationId: chat, concurrency } = dispatch
    const { chatConcurrency, computersPerChat, fleetConcurrency } = this.#config.budgets
    const chatLimit = Math.max(chatConcurrency, concurrency)
    const { level, parentId } = child
    // A parent that waits lends its computer's place, so parents alone can never fill a conversation.
    const hasComputer = child.attempt > 0 || (level > 0 && this.#computersByParent.of(parentId) === 0)
    return (
      this.#scopes.find(dispatch, child) ??
      this.#findReviewersBehind(dispatch, child) ??
      shortOf('chat_concurrency', "of this dispatch's leases", id, concurrency, this.leasesOf(dispatch)) ??
      shortOf(
        'chat_concurrency',
        "of this conversation's leases",
        chat,
        chatLimit,
        this.#byConversation.of(chat),
      ) ??
      (level > 0
        ? shortOf(
            'level_concurrency',
            `leases for sub-tasks of level ${level}`,
            id,
            concurrencyAt(level, concurrency),
            this.#byLevel.of(`${id} ${level}`),
          )
        : undefined) ??
      (hasComputer
        ? undefined
        : shortOf(
            'computers_per_chat',
            "of this conversation's computers",
            chat,
            computersPerChat,
            this.#computers.of(chat),
          )) ??
      shortOf('fleet_concurrency', "of the fleet's leases", null, fleetConcurrency, this.#inFleet) ??
      this.#findGoalFull(dispatch, child)
    )
  }

  take(dispatch: OpenDispatch, child: WaitingChild): void {
    this.#scopes.take(dispatch, child)
    this.#count(dispatch, child)
    if (child.attempt === 0) {
      this.#computers.add(dispatch.conversationId)
      this.#computersByParent.add(child.parentId)
    }
    if (isNewWork(child)) this.#unreviewed.add(dispatch.forgeRepository)
  }

  #count(
    { id, conversationId, goalId }: Pick<OpenDispatch, 'id' | 'conversationId' | 'goalId'>,
    child: Pick<WaitingChild, 'level' | 'forPeers' | 'mode'>,
  ): void {
    this.#inFleet += 1
    this.#byDispatch.add(id)
    this.#byConversation.add(conversationId)
    this.#byLevel.add(`${id} ${child.level}`)
    if (!awaitsPeer(child)) this.#byGoal.add(goalId)
  }

  #findGoalFull({ goalId, policy: { maxChildren } }: OpenDispatch, child: WaitingChild): Blocker | undefined {
    if (maxChildren === null || awaitsPeer(child)) return undefined
    return shortOf('goal_children', "of its goal's maxChildren", goalId, maxChildren, this.#byGoal.of(goalId))
  }

  #findReviewersBehind(
    { repository, forgeRepository: key }: OpenDispatch,
    child: WaitingChild,
  ): Blocker | undefined {
    if (!key || !isNewWork(child)) return undefined
    const limit =
      this.#maxOpen.get(key) ?? pullRequestRules(this.#config, repository).maxOpen ?? Number.POSITIVE_INFINITY
    this.#maxOpen.set(key, limit)
    const used = this.#unreviewed.of(key)
    return used < limit ? undefined : awaitingReviewers(key, limit, used)
  }
}

export class Tally extends Map<string | null, number> {
  of = (key: string | null): number => this.get(key) ?? 0
  add = (key: string | null, n = 1): void => void this.set(key, this.of(key) + n)
}

export function shortOf(resource: string, what: string, scope: string | null, limit: number, used: number) {
  if (used < limit) return undefined
  const message = `${used} of ${limit} ${what} are in use.`
  return blockedBy('capacity_deferred', message, { resource, scope, limit, used, needed: 1 })
}

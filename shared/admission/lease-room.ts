import { awaitingReviewers } from '../blockers.ts'
import type { Config } from '../config/schema.ts'
import type { Blocker } from '../contracts/receipts.ts'
import { pullRequestRules } from '../forges/locate.ts'
import { concurrencyAt } from '../planning/delegation.ts'
import { ScopeRoom } from './scope-room.ts'
import { shortOf, Tally } from './tally.ts'
import { type Applicant, awaitsPeer, type LiveLease, type OpenDispatch } from './terms.ts'

interface InUse {
  leases: readonly LiveLease[]
  computers: readonly { conversationId: string; parentId: string | null; n: number }[]
  unreviewed: Iterable<readonly [string | null, number]>
}

const isNewWork = ({ attempt, pullRequestId, parentId }: Applicant): boolean =>
  attempt === 0 && !pullRequestId && !parentId

/** The budgets and write scopes that every lease counts against, a host's or a peer's, as more are handed out. */
export class LeaseRoom {
  readonly #config: Config
  readonly #scopes: ScopeRoom
  readonly #byDispatch = new Tally()
  readonly #byConversation = new Tally()
  readonly #byLevel = new Tally()
  readonly #byGoal = new Tally()
  readonly #computers = new Tally()
  readonly #computersByParent = new Tally()
  readonly #unreviewed: Tally
  readonly #maxOpen = new Map<string, number>()
  #inFleet = 0

  constructor({ leases, computers, unreviewed }: InUse, config: Config) {
    this.#config = config
    this.#scopes = new ScopeRoom(leases, config)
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
  find(dispatch: OpenDispatch, child: Applicant): Blocker | undefined {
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

  take(dispatch: OpenDispatch, child: Applicant): void {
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
    child: Pick<Applicant, 'level' | 'forPeers' | 'stage'>,
  ): void {
    this.#inFleet += 1
    this.#byDispatch.add(id)
    this.#byConversation.add(conversationId)
    this.#byLevel.add(`${id} ${child.level}`)
    if (!awaitsPeer(child)) this.#byGoal.add(goalId)
  }

  #findGoalFull({ goalId, policy: { maxChildren } }: OpenDispatch, child: Applicant): Blocker | undefined {
    if (maxChildren === null || awaitsPeer(child)) return undefined
    return shortOf('goal_children', "of its goal's maxChildren", goalId, maxChildren, this.#byGoal.of(goalId))
  }

  #findReviewersBehind(
    { repository, forgeRepository: key }: OpenDispatch,
    child: Applicant,
  ): Blocker | undefined {
    if (!key || !isNewWork(child)) return undefined
    const limit =
      this.#maxOpen.get(key) ?? pullRequestRules(this.#config, repository).maxOpen ?? Number.POSITIVE_INFINITY
    this.#maxOpen.set(key, limit)
    const used = this.#unreviewed.of(key)
    return used < limit ? undefined : awaitingReviewers(key, limit, used)
  }
}

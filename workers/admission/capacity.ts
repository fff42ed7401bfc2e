import type { Seat } from '../../db/admission/apply-admissions.ts'
import type { AdmissionSnapshot, WaitingChild } from '../../db/admission/load-snapshot.ts'
import { awaitingReviewers } from '../../shared/blockers.ts'
import { findProfile } from '../../shared/config/profiles.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { Blocker } from '../../shared/contracts/receipts.ts'
import { pullRequestRules } from '../../shared/forges/locate.ts'
import { concurrencyAt } from '../../shared/planning/delegation.ts'
import { CloudRoom } from './cloud-room.ts'
import { explainNoSeat } from './explain-no-seat.ts'
import { shortOf, Tally } from './tally.ts'

export type Dispatch = AdmissionSnapshot['dispatches'][number]

export const isSeat = <Room extends Seat>(room: Room | Blocker): room is Room => 'pool' in room

const isNewWork = ({ attempt, pullRequestId, parentId }: WaitingChild): boolean =>
  attempt === 0 && !pullRequestId && !parentId

/** Counts what is in use as one pass of admission hands more out. */
export class Capacity {
  readonly #config: Config
  readonly #hosts: AdmissionSnapshot['hosts']
  readonly #resting: AdmissionSnapshot['resting']
  readonly #cloud: CloudRoom
  /** The next seat for each dispatch and kind of demand, which stays the same until one is taken. */
  readonly #seats = new Map<string, Seat | Blocker>()
  readonly #byDispatch = new Tally()
  readonly #byConversation = new Tally()
  readonly #byLevel = new Tally()
  readonly #computers = new Tally()
  readonly #computersByParent = new Tally()
  readonly #unreviewed: Tally
  readonly #maxOpen = new Map<string, number>()
  readonly #byHost = new Tally()
  /** Leases that have a pool but no host yet. */
  readonly #reserved = new Tally()
  #inFleet: number

  constructor(snapshot: AdmissionSnapshot, config: Config, now: Date) {
    this.#config = config
    this.#cloud = new CloudRoom(snapshot, config, now)
    this.#hosts = snapshot.hosts
    this.#resting = snapshot.resting
    this.#unreviewed = new Tally(snapshot.unreviewed)
    this.#inFleet = snapshot.leases.length
    for (const { conversationId, parentId, n } of snapshot.computers) {
      this.#computers.add(conversationId, n)
      this.#computersByParent.add(parentId, n)
    }
    for (const lease of snapshot.leases) {
      this.#byDispatch.add(lease.dispatchId)
      this.#byLevel.add(`${lease.dispatchId} ${lease.level}`)
      this.#byConversation.add(lease.conversationId)
      if (lease.hostId) this.#byHost.add(lease.hostId)
      else this.#reserved.add(lease.pool)
    }
  }

  leasesOf(dispatch: Dispatch): number {
    return this.#byDispatch.of(dispatch.id)
  }

  holdsLess(a: Dispatch, b: Dispatch): boolean {
    const ofChats = this.#byConversation.of(a.conversationId) - this.#byConversation.of(b.conversationId)
    return (ofChats || this.leasesOf(a) - this.leasesOf(b)) < 0
  }

  /** Where there is room for the child, or the first thing that it lacks. */
  find(dispatch: Dispatch, child: WaitingChild): Seat | Blocker {
    const { id, conversationId: chat, concurrency } = dispatch
    const { chatConcurrency, computersPerChat, fleetConcurrency } = this.#config.budgets
    const chatLimit = Math.max(chatConcurrency, concurrency)
    const { level, parentId } = child
    // A parent that waits lends its computer's place, so parents alone can never fill a conversation.
    const hasComputer = child.attempt > 0 || (level > 0 && this.#computersByParent.of(parentId) === 0)
    return (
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
      this.#findSeat(dispatch, child)
    )
  }

  take(dispatch: Dispatch, child: WaitingChild, { pool, machine }: Seat): void {
    this.#seats.clear()
    if (machine) this.#cloud.take(dispatch, machine)
    this.#inFleet += 1
    this.#byDispatch.add(dispatch.id)
    this.#byConversation.add(dispatch.conversationId)
    this.#reserved.add(pool)
    this.#byLevel.add(`${dispatch.id} ${child.level}`)
    if (child.attempt === 0) {
      this.#computers.add(dispatch.conversationId)
      this.#computersByParent.add(child.parentId)
    }
    if (isNewWork(child)) this.#unreviewed.add(dispatch.forgeRepository)
  }

  #findReviewersBehind(
    { repository, forgeRepository: key }: Dispatch,
    child: WaitingChild,
  ): Blocker | undefined {
    if (!key || !isNewWork(child)) return undefined
    const limit =
      this.#maxOpen.get(key) ?? pullRequestRules(this.#config, repository).maxOpen ?? Number.POSITIVE_INFINITY
    this.#maxOpen.set(key, limit)
    const used = this.#unreviewed.of(key)
    return used < limit ? undefined : awaitingReviewers(key, limit, used)
  }

  /** Pools fill in their configured order. */
  #findSeat(dispatch: Dispatch, { profile, avoidHostId }: WaitingChild): Seat | Blocker {
    const onlyJoined = findProfile(this.#config, profile)?.needsJoinedHost
    const key = `${dispatch.id} ${onlyJoined} ${avoidHostId}`
    const known = this.#seats.get(key)
    if (known) return known

    const pools = this.#config.pools.filter(({ kind }) => !onlyJoined || kind === 'joined')
    const standing = pools.flatMap(({ kind, name }) => (kind === 'gce' ? [] : name))
    const present = this.#hosts.filter(({ pool }) => standing.includes(pool))
    const fit = present.filter((host) => dispatch.sandbox === 'none' || host.sandboxProblem === null)
    const hosts = fit.length > 1 ? fit.filter(({ id }) => id !== avoidHostId) : fit
    const answers = pools.map((pool) =>
      pool.kind === 'gce' ? this.#cloud.find(pool, dispatch) : this.#findSlot(pool.name, hosts),
    )
    const seat =
      answers.find((answer) => answer && isSeat(answer)) ??
      explainNoSeat({
        slots: hosts.reduce((sum, { slots }) => sum + slots, 0),
        lacksSandbox: fit.length === 0 && present.length > 0,
        onlyJoined,
        resting: this.#resting.find(({ pool }) => standing.includes(pool)),
        ofCloud: answers.find((answer): answer is Blocker => answer !== undefined),
      })
    this.#seats.set(key, seat)
    return seat
  }

  #findSlot(pool: string, hosts: AdmissionSnapshot['hosts']): Seat | undefined {
    const free = hosts
      .filter((host) => host.pool === pool)
      .reduce((sum, host) => sum + host.slots - this.#byHost.of(host.id), -this.#reserved.of(pool))
    return free > 0 ? { pool } : undefined
  }
}

import type { Seat } from '../../db/admission/apply-admissions.ts'
import type { AdmissionSnapshot, WaitingChild } from '../../db/admission/load-snapshot.ts'
import { awaitingReviewers, mayPass } from '../../shared/blockers.ts'
import type { Config } from '../../shared/config/schema.ts'
import { type Blocker, blockedBy } from '../../shared/contracts/receipts.ts'
import { pullRequestRules } from '../../shared/forges/locate.ts'
import { CloudRoom } from './cloud-room.ts'

export type Dispatch = AdmissionSnapshot['dispatches'][number]

export const isSeat = (room: Seat | Blocker): room is Seat => 'pool' in room

class Tally extends Map<string | null, number> {
  of = (key: string | null): number => this.get(key) ?? 0
  add = (key: string | null, n = 1): void => void this.set(key, this.of(key) + n)
}

function shortOf(resource: string, what: string, scope: string | null, limit: number, used: number) {
  if (used < limit) return undefined
  const message = `${used} of ${limit} ${what} are in use.`
  return blockedBy('capacity_deferred', message, { resource, scope, limit, used, needed: 1 })
}

const isNewWork = ({ attempt, pullRequestId }: WaitingChild): boolean => attempt === 0 && !pullRequestId

/** Counts what is in use as one pass of admission hands more out. */
export class Capacity {
  readonly #config: Config
  readonly #hosts: AdmissionSnapshot['hosts']
  readonly #cloud: CloudRoom
  /** Each dispatch's next seat, which stays the same until one is taken. */
  readonly #seats = new Map<string, Seat | Blocker>()
  readonly #byDispatch = new Tally()
  readonly #byConversation = new Tally()
  readonly #computers = new Tally()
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
    this.#unreviewed = new Tally(snapshot.unreviewed)
    this.#inFleet = snapshot.leases.length
    for (const { conversationId, n } of snapshot.computers) this.#computers.add(conversationId, n)
    for (const lease of snapshot.leases) {
      this.#byDispatch.add(lease.dispatchId)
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
      (child.attempt > 0
        ? undefined
        : shortOf(
            'computers_per_chat',
            "of this conversation's computers",
            chat,
            computersPerChat,
            this.#computers.of(chat),
          )) ??
      shortOf('fleet_concurrency', "of the fleet's leases", null, fleetConcurrency, this.#inFleet) ??
      this.#seats.get(id) ??
      this.#findSeat(dispatch)
    )
  }

  take(dispatch: Dispatch, child: WaitingChild, { pool, machine }: Seat): void {
    this.#seats.clear()
    if (machine) this.#cloud.take(dispatch, machine)
    this.#inFleet += 1
    this.#byDispatch.add(dispatch.id)
    this.#byConversation.add(dispatch.conversationId)
    this.#reserved.add(pool)
    if (child.attempt === 0) this.#computers.add(dispatch.conversationId)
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
  #findSeat(dispatch: Dispatch): Seat | Blocker {
    const { pools } = this.#config
    const answers = pools.map((pool) =>
      pool.kind === 'gce' ? this.#cloud.find(pool, dispatch) : this.#findSlot(pool.name, dispatch),
    )
    const seat =
      answers.find((answer) => answer && isSeat(answer)) ??
      this.#explainFull(
        dispatch,
        answers.find((answer): answer is Blocker => answer !== undefined),
      )
    this.#seats.set(dispatch.id, seat)
    return seat
  }

  #fitFor({ sandbox }: Dispatch) {
    return this.#hosts.filter((host) => sandbox === 'none' || host.sandboxProblem === null)
  }

  #findSlot(pool: string, dispatch: Dispatch): Seat | undefined {
    const hosts = this.#fitFor(dispatch).filter((host) => host.pool === pool)
    const free = hosts.reduce(
      (sum, host) => sum + host.slots - this.#byHost.of(host.id),
      -this.#reserved.of(pool),
    )
    return free > 0 ? { pool } : undefined
  }

  /** A cloud's reason says the most, unless it needs the user while a slot elsewhere will come free by itself. */
  #explainFull(dispatch: Dispatch, ofCloud: Blocker | undefined): Blocker {
    const standing = this.#config.pools.flatMap(({ kind, name }) => (kind === 'gce' ? [] : name))
    const fit = this.#fitFor(dispatch).filter(({ pool }) => standing.includes(pool))
    if (ofCloud && (fit.length === 0 || mayPass(ofCloud))) return ofCloud
    if (fit.length === 0 && this.#hosts.length > 0) {
      return blockedBy('capability_unavailable', 'No connected host has a sandbox.', { resource: 'sandbox' })
    }
    const limit = fit.reduce((sum, host) => sum + host.slots, 0)
    const message =
      limit === 0
        ? 'No host is connected.'
        : `All ${limit} host slots are in use. ${ofCloud?.message ?? ''}`.trim()
    return blockedBy('capacity_deferred', message, { resource: 'host_slots', limit, used: limit, needed: 1 })
  }
}

import type { AdmissionSnapshot, WaitingChild } from '../../db/admission/load-snapshot.ts'
import { awaitingReviewers } from '../../shared/blockers.ts'
import type { Config } from '../../shared/config/schema.ts'
import { type Blocker, blockedBy } from '../../shared/contracts/receipts.ts'
import { pullRequestRules } from '../../shared/forges/locate.ts'

export type Dispatch = AdmissionSnapshot['dispatches'][number]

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
  readonly #byDispatch = new Tally()
  readonly #byConversation = new Tally()
  readonly #computers = new Tally()
  readonly #unreviewed: Tally
  readonly #maxOpen = new Map<string, number>()
  readonly #byHost = new Tally()
  /** Leases that have a pool but no host yet. */
  readonly #reserved = new Tally()
  #inFleet: number

  constructor(snapshot: AdmissionSnapshot, config: Config) {
    this.#config = config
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

  /** The pool that has room for the child, or the first thing that it lacks. */
  find(dispatch: Dispatch, child: WaitingChild): string | Blocker {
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
      this.#findPool(dispatch)
    )
  }

  take(dispatch: Dispatch, child: WaitingChild, pool: string): void {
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
  #findPool(dispatch: Dispatch): string | Blocker {
    const fit = this.#hosts.filter((host) => dispatch.sandbox === 'none' || host.sandboxProblem === null)
    if (fit.length === 0 && this.#hosts.length > 0) {
      return blockedBy('capability_unavailable', 'No connected host has a sandbox.', { resource: 'sandbox' })
    }
    let limit = 0
    for (const { name } of this.#config.pools) {
      const hosts = fit.filter((host) => host.pool === name)
      const slots = hosts.reduce((sum, host) => sum + host.slots, 0)
      const used = hosts.reduce((sum, host) => sum + this.#byHost.of(host.id), this.#reserved.of(name))
      if (used < slots) return name
      limit += slots
    }
    const message = limit === 0 ? 'No host is connected.' : `All ${limit} host slots are in use.`
    return blockedBy('capacity_deferred', message, { resource: 'host_slots', limit, used: limit, needed: 1 })
  }
}

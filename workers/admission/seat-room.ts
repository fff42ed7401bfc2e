import type { Seat } from '../../db/admission/apply-admissions.ts'
import type { AdmissionSnapshot, WaitingChild } from '../../db/admission/load-snapshot.ts'
import { avoidHost } from '../../shared/admission/avoid-host.ts'
import { Tally } from '../../shared/admission/tally.ts'
import { listHostNeeds } from '../../shared/admission/terms.ts'
import { findProfile } from '../../shared/config/profiles.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { Blocker } from '../../shared/contracts/receipts.ts'
import { CloudRoom } from './cloud-room.ts'
import { explainNoSeat } from './explain-no-seat.ts'

export type Dispatch = AdmissionSnapshot['dispatches'][number]

export const isSeat = <Room extends Seat>(room: Room | Blocker): room is Room => 'pool' in room

/** Counts the hosts' slots as one pass of admission hands more out. */
export class SeatRoom {
  readonly #config: Config
  readonly #hosts: AdmissionSnapshot['hosts']
  readonly #resting: AdmissionSnapshot['resting']
  readonly #cloud: CloudRoom
  /** The next seat for each dispatch and kind of demand, which stays the same until one is taken. */
  readonly #seats = new Map<string, Seat | Blocker>()
  readonly #byHost = new Tally()
  /** Leases that have a pool but no host yet. */
  readonly #reserved = new Tally()

  constructor(snapshot: AdmissionSnapshot, config: Config, now: Date) {
    this.#config = config
    this.#cloud = new CloudRoom(snapshot, config, now)
    this.#hosts = snapshot.hosts
    this.#resting = snapshot.resting
    for (const { hostId, pool, peer } of snapshot.leases) {
      if (hostId) this.#byHost.add(hostId)
      else if (!peer) this.#reserved.add(pool)
    }
  }

  /** Pools fill in their configured order. */
  find(dispatch: Dispatch, { profile, avoidHostId, terms, forPeers }: WaitingChild): Seat | Blocker {
    const onlyJoined = !forPeers && findProfile(this.#config, profile)?.joinedOnly
    const needs = forPeers ? [] : listHostNeeds(this.#config, terms)
    const key = `${dispatch.id} ${onlyJoined} ${avoidHostId} ${needs.join('\0')}`
    const known = this.#seats.get(key)
    if (known) return known

    const isAble = ({ capabilities }: { capabilities: string[] }) =>
      needs.every((one) => capabilities.includes(one))
    const pools = this.#config.pools.filter(
      (pool) => (!onlyJoined || pool.kind === 'joined') && (pool.kind !== 'gce' || isAble(pool)),
    )
    const standing = pools.flatMap(({ kind, name }) => (kind === 'gce' ? [] : name))
    const present = this.#hosts.filter((host) => standing.includes(host.pool) && isAble(host))
    const fit = present.filter((host) => dispatch.sandbox === 'none' || host.sandboxProblem === null)
    const hosts = avoidHost(fit, avoidHostId)
    const answers = pools.map((pool) =>
      pool.kind === 'gce' ? this.#cloud.find(pool, dispatch) : this.#findSlot(pool.name, hosts),
    )
    const seat =
      answers.find((answer) => answer && isSeat(answer)) ??
      explainNoSeat({
        slots: hosts.reduce((sum, { slots }) => sum + slots, 0),
        lacksSandbox: fit.length === 0 && present.length > 0,
        unreported: present.length === 0 ? needs : [],
        onlyJoined,
        short: hosts.find((host) => host.shortage && this.#byHost.of(host.id) < host.slots),
        resting: this.#resting.find((host) => standing.includes(host.pool) && isAble(host)),
        ofCloud: answers.find((answer): answer is Blocker => answer !== undefined),
      })
    this.#seats.set(key, seat)
    return seat
  }

  take(dispatch: Dispatch, { pool, machine }: Seat): void {
    this.#seats.clear()
    if (machine) this.#cloud.take(dispatch, machine)
    this.#reserved.add(pool)
  }

  #findSlot(pool: string, hosts: AdmissionSnapshot['hosts']): Seat | undefined {
    const free = hosts
      .filter((host) => host.pool === pool && !host.shortage)
      .reduce((sum, host) => sum + host.slots - this.#byHost.of(host.id), -this.#reserved.of(pool))
    return free > 0 ? { pool } : undefined
  }
}

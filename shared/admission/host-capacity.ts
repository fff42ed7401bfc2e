import { isCloudPool } from '../config/pools.ts'
import { findProfile } from '../config/profiles.ts'
import type { Config } from '../config/schema.ts'
import {
  capabilityOf,
  HARNESSES,
  installCommand,
  type ResidentName,
  residentName,
} from '../contracts/harnesses.ts'
import type { Blocker } from '../contracts/receipts.ts'
import { blockedBy } from '../contracts/receipts.ts'
import { mayPass } from '../lifecycle/blockers.ts'
import { clip } from '../text/text.ts'
import { demandOf, hasCapabilities, listFitHosts } from './choose-host.ts'
import { CloudCapacity } from './cloud-capacity.ts'
import { explainShortage } from './host-health.ts'
import { Tally } from './lease-capacity.ts'
import type { AdmissionSnapshot, OpenDispatch, Placement, ReadyHost, WaitingChild } from './snapshot.ts'

export const isPlacement = <Found extends Placement>(found: Found | Blocker): found is Found =>
  'pool' in found

/** Counts the hosts' slots as one pass of admission hands more out. */
export class HostCapacity {
  readonly #config: Config
  readonly #hosts: AdmissionSnapshot['hosts']
  readonly #resting: AdmissionSnapshot['resting']
  readonly #cloud: CloudCapacity
  /** The next placement for each dispatch and kind of demand, which stays the same until one is taken. */
  readonly #placements = new Map<string, Placement | Blocker>()
  readonly #byHost = new Tally()
  /** Leases that have a pool but no host yet. */
  readonly #reserved = new Tally()

  constructor(snapshot: AdmissionSnapshot, config: Config, now: Date) {
    this.#config = config
    this.#cloud = new CloudCapacity(snapshot, config, now)
    this.#hosts = snapshot.hosts
    this.#resting = snapshot.resting
    for (const { hostId, pool, peer } of snapshot.leases) {
      if (hostId) this.#byHost.add(hostId)
      else if (!peer) this.#reserved.add(pool)
    }
  }

  /** Pools fill in their configured order. */
  find(dispatch: OpenDispatch, child: WaitingChild): Placement | Blocker {
    const onlyJoined = !child.forPeers && findProfile(this.#config, child.profile)?.joinedOnly
    const demand = demandOf(child, dispatch.sandbox, this.#config)
    const key = `${dispatch.id} ${onlyJoined} ${demand.avoidHostId} ${demand.capabilities.join('\0')}`
    const known = this.#placements.get(key)
    if (known) return known

    const isAble = (host: { capabilities: string[] }) => hasCapabilities(host, demand)
    const pools = this.#config.pools.filter(
      (pool) => (!onlyJoined || pool.kind === 'joined') && (!isCloudPool(pool) || isAble(pool)),
    )
    const standing = pools.flatMap((pool) => (isCloudPool(pool) ? [] : pool.name))
    const present = this.#hosts.filter((host) => standing.includes(host.pool) && isAble(host))
    const hosts = listFitHosts(present, demand)
    const answers = pools.map((pool) =>
      isCloudPool(pool) ? this.#cloud.find(pool, dispatch) : this.#findSlot(pool.name, hosts),
    )
    const placement =
      answers.find((answer) => answer && isPlacement(answer)) ??
      explainNoHost({
        slots: hosts.reduce((sum, { slots }) => sum + slots, 0),
        lacksSandbox: hosts.length === 0 && present.length > 0,
        unreported: present.length === 0 ? demand.capabilities : [],
        missing: residentName.options.find((name) => this.#isMissing(name, demand.capabilities, standing)),
        onlyJoined,
        short: hosts.find((host) => host.shortage && this.#byHost.of(host.id) < host.slots),
        resting: this.#resting.find((host) => standing.includes(host.pool) && isAble(host)),
        ofCloud: sumUp(answers.filter((answer): answer is Blocker => answer !== undefined)),
      })
    this.#placements.set(key, placement)
    return placement
  }

  take(dispatch: OpenDispatch, { pool, machine }: Placement): void {
    this.#placements.clear()
    if (machine) this.#cloud.take(dispatch, machine)
    this.#reserved.add(pool)
  }

  #isMissing(harness: ResidentName, needs: readonly string[], pools: readonly string[]): boolean {
    const needed = capabilityOf(harness)
    const hosts = [...this.#hosts, ...this.#resting].filter(({ pool }) => pools.includes(pool))
    return needs.includes(needed) && !hosts.some(({ capabilities }) => capabilities.includes(needed))
  }

  #findSlot(pool: string, hosts: AdmissionSnapshot['hosts']): Placement | undefined {
    const free = hosts
      .filter((host) => host.pool === pool && !host.shortage)
      .reduce((sum, host) => sum + host.slots - this.#byHost.of(host.id), -this.#reserved.of(pool))
    return free > 0 ? { pool } : undefined
  }
}

/** The reason of the pool from which a host is likeliest to come, with the words of all. That one is full says the least. */
function sumUp(reasons: readonly Blocker[]): Blocker | undefined {
  const passing = reasons.filter(mayPass)
  const main = passing.find(({ code }) => code !== 'capacity_deferred') ?? passing[0] ?? reasons[0]
  return (
    main && { ...main, message: [...new Set([main, ...reasons].map(({ message }) => message))].join(' ') }
  )
}

interface Lack {
  /** Of the standing hosts that could take the child. */
  slots: number
  lacksSandbox: boolean
  /** The capabilities that it needs, when no host has them all. */
  unreported: readonly string[]
  /** Its harness, when no host has that. */
  missing?: ResidentName | undefined
  onlyJoined: boolean | undefined
  /** A host that has a free slot, and takes no lease for it. */
  short: Pick<ReadyHost, 'name' | 'shortage'> | undefined
  resting: { name: string; restsUntil: Date | null } | undefined
  ofCloud: Blocker | undefined
}

/** A cloud's reason says the most, unless it needs the user while a slot elsewhere will come free by itself. */
export function explainNoHost({
  slots,
  lacksSandbox,
  unreported,
  missing,
  onlyJoined,
  short,
  resting,
  ofCloud,
}: Lack): Blocker {
  if (ofCloud && (slots === 0 || mayPass(ofCloud))) return ofCloud
  if (short?.shortage) return explainShortage(short.name, short.shortage)
  if (lacksSandbox)
    return blockedBy('capability_unavailable', 'No connected host has a sandbox.', { resource: 'sandbox' })
  if (missing) {
    const message = `No connected host has ${HARNESSES[missing].title}. Install it with \`${installCommand(missing)}\`, and start that host again.`
    return blockedBy('capability_unavailable', message, { resource: 'host', scope: capabilityOf(missing) })
  }
  if (unreported.length > 0 && !resting) {
    const scope = clip(unreported.join(', '), 300)
    return blockedBy(
      'capability_unavailable',
      `No profile has ${scope}, and no connected host has reported it.`,
      {
        resource: 'host',
        scope,
      },
    )
  }
  const message = [
    slots > 0
      ? `All ${slots} host slots are in use.`
      : !resting && `No ${onlyJoined ? 'joined ' : ''}host is connected.`,
    resting && `The host ${resting.name} rests, because one lease after another failed on it.`,
    ofCloud?.message,
  ]
  return blockedBy('capacity_deferred', message.filter(Boolean).join(' '), {
    resource: 'host_slots',
    limit: slots,
    used: slots,
    needed: 1,
    retryAt: resting?.restsUntil?.toISOString() ?? null,
  })
}

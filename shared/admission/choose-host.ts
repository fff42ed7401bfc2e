import { findProfile } from '../config/profiles.ts'
import type { Config } from '../config/schema.ts'
import { needsOfHarness } from '../contracts/harnesses.ts'
import type { SandboxMode } from '../contracts/receipts.ts'
import { type Blocker, blockedBy } from '../contracts/receipts.ts'
import { listHostNeeds } from '../planning/terms.ts'
import type { ReadyHost, WaitingChild } from './snapshot.ts'

/** What a child asks of a host. A peer's capabilities were the peer's to have, so any host can validate its work. */
export function demandOf(
  {
    forPeers,
    terms,
    avoidHostId,
    profile,
    mode,
  }: Pick<WaitingChild, 'forPeers' | 'terms' | 'avoidHostId' | 'profile' | 'mode'>,
  sandbox: SandboxMode,
  config: Config,
) {
  const harness = mode === 'work' ? findProfile(config, profile)?.harness : undefined
  const capabilities = forPeers ? [] : [...listHostNeeds(config, terms), ...needsOfHarness(harness)]
  return { sandbox, avoidHostId, capabilities }
}

type Demand = ReturnType<typeof demandOf>

export const hasCapabilities = (
  host: { capabilities: readonly string[] },
  { capabilities }: Demand,
): boolean => capabilities.every((needed) => host.capabilities.includes(needed))

export const lacksSandbox = (host: Pick<ReadyHost, 'sandboxProblem'>, sandbox: SandboxMode): boolean =>
  sandbox === 'required' && host.sandboxProblem !== null

/** The hosts that may have the lease. A retry avoids its last host, as long as another takes leases. */
export function listFitHosts(hosts: readonly ReadyHost[], demand: Demand): ReadyHost[] {
  const fit = hosts.filter((host) => hasCapabilities(host, demand) && !lacksSandbox(host, demand.sandbox))
  const others = fit.filter(({ id }) => id !== demand.avoidHostId)
  return others.some(({ shortage }) => !shortage) ? others : fit
}

/** The least loaded host of the pool that can take the lease. */
export function chooseHost(hosts: readonly ReadyHost[], pool: string, demand: Demand): ReadyHost | Blocker {
  const inPool = hosts.filter((host) => host.pool === pool)
  const [host] = listFitHosts(inPool, demand)
    .filter((host) => host.used < host.slots && !host.shortage)
    .sort((a, b) => a.used / a.slots - b.used / b.slots)
  const message = `No host of the pool "${pool}" has a free slot.`
  return host ?? blockedBy('capacity_deferred', message, { resource: 'host_slots', scope: pool, needed: 1 })
}

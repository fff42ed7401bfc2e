import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { BILLING_INTERVAL_MS, priceOf } from '../cloud/price.ts'
import { findShortfall, isFresh, needsOf } from '../cloud/quota.ts'
import { type GcePool, regionOf, regionsOf } from '../config/pools.ts'
import type { Config } from '../config/schema.ts'
import { type Blocker, blockedBy } from '../contracts/receipts.ts'
import { begunUnder, leftOf } from '../money/spending.ts'
import { nextMidnight, utcDate } from '../units/calendar.ts'
import { formatUsd, toUsd } from '../units/money.ts'
import { lacksSandbox } from './choose-host.ts'
import { explainShortage } from './host-health.ts'
import type {
  AdmissionSnapshot,
  LiveMachine,
  MachinePlan,
  OpenDispatch,
  Placement,
  Region,
} from './snapshot.ts'

type Machine = MachinePlan &
  Pick<LiveMachine, 'id' | 'used' | 'hostId' | 'payingAccountId'> & { isOpen: boolean }

/** A VM takes no new lease in this last share of its life. */
const OLD_AGE = 0.25

/** The quota broker. It counts VMs, their quota and their price as one pass of admission plans more. */
export class CloudCapacity {
  readonly #snapshot: AdmissionSnapshot
  readonly #now: Date
  readonly #machines: Machine[]
  /** What this pass has put on hold, by account. */
  readonly #held = new Map<string, number>()

  constructor(snapshot: AdmissionSnapshot, config: Config, now: Date) {
    this.#snapshot = snapshot
    this.#now = now
    const isThere = (hostId: string | null) =>
      hostId === null || snapshot.hosts.some(({ id, shortage }) => id === hostId && !shortage)
    this.#machines = snapshot.machines.map((machine) => {
      const isYoung =
        now.getTime() - machine.createdAt.getTime() < (1 - OLD_AGE) * machine.pool.maxRunSeconds * 1000
      const isAsConfigured = config.pools.some((pool) => isDeepStrictEqual(pool, machine.pool))
      return { ...machine, isOpen: !machine.retiring && isYoung && isAsConfigured && isThere(machine.hostId) }
    })
  }

  /** A slot on a VM that exists or is on its way, else a new VM, else why there can be none. */
  find(pool: GcePool, dispatch: OpenDispatch): Placement | Blocker {
    const isUnfit = ({ hostId }: Machine) =>
      this.#snapshot.hosts.some((host) => host.id === hostId && lacksSandbox(host, dispatch.sandbox))
    const own = this.#machines.filter((machine) => machine.pool.name === pool.name)
    const shortOfMoney = this.#findSpentCeiling(pool, dispatch)
    const isPaid = ({ payingAccountId }: Machine) => payingAccountId === dispatch.account.id
    // Filling the fullest first lets the others fall idle and go.
    const [warm] = own
      .filter((machine) => machine.isOpen && machine.used < machine.pool.slots && !isUnfit(machine))
      .filter((machine) => isPaid(machine) || !shortOfMoney)
      .sort((a, b) => Number(b.hostId !== null) - Number(a.hostId !== null) || b.used - a.used)
    if (warm)
      return { pool: pool.name, machine: { id: warm.id, isTakenOver: warm.used === 0 && !isPaid(warm) } }

    const stuck = this.#snapshot.machines.find(
      (machine) => machine.pool.name === pool.name && machine.retiring && machine.error,
    )
    if (stuck?.error) {
      const message = `No VM is made until ${stuck.name} is known to be gone. ${stuck.error.message}`
      return blockedBy('cloud_capacity', message, { resource: stuck.error.code, scope: regionOf(stuck.zone) })
    }
    const { maxVms: limit = Number.POSITIVE_INFINITY, name: scope } = pool
    if (own.length >= limit) {
      const short = this.#snapshot.hosts.find((host) => host.pool === pool.name && host.shortage)
      if (short?.shortage) return explainShortage(short.name, short.shortage)
      const message = `All ${limit} VMs of the pool "${scope}" are in use.`
      return blockedBy('capacity_deferred', message, {
        resource: 'host_slots',
        scope,
        limit,
        used: own.length,
        needed: 1,
      })
    }
    if (shortOfMoney) return shortOfMoney
    const [first, ...others] = regionsOf(pool).map((region) => this.#planIn(pool, region))
    const plan = [first, ...others].find((found) => found && 'zone' in found) ?? first
    if (!plan || 'code' in plan) return plan ?? blockedBy('cloud_capacity', 'The pool has no zone.')
    return { pool: pool.name, machine: { id: randomUUID(), plan } }
  }

  take({ account }: OpenDispatch, { id, plan, isTakenOver }: NonNullable<Placement['machine']>): void {
    if (plan) this.#machines.push({ id, ...plan, used: 0, hostId: null, payingAccountId: null, isOpen: true })
    const machine = this.#machines.find((machine) => machine.id === id)
    if (!machine) return
    machine.used += 1
    if (!plan && !isTakenOver) return
    machine.payingAccountId = account.id
    for (const id of [account.id, utcDate(this.#now.getTime())]) {
      this.#held.set(id, (this.#held.get(id) ?? 0) + priceOf(machine.pool.usdPerHour, BILLING_INTERVAL_MS))
    }
  }

  #planIn(pool: GcePool, region: string): MachinePlan | Blocker {
    const known = this.#snapshot.regions.find((row) => row.pool === pool.name && row.region === region)
    if (!known?.cpus || !isFresh(pool, known.readAt, this.#now)) return describeUnknown(region, known)
    const needs = needsOf(pool, region, known.cpus, known.quotas)
    const inProject = this.#machines.filter((machine) => machine.pool.project === pool.project)
    const isTrying = inProject.some(
      (other) =>
        other.pool.name === pool.name && regionOf(other.zone) === region && other.isOpen && !other.hostId,
    )
    const isBlocked = isTrying || (known.blockedUntil !== null && known.blockedUntil > this.#now)
    const zone = pool.zones.find((zone) => regionOf(zone) === region) ?? ''
    return (
      findShortfall(pool, needs, known.quotas, inProject) ??
      (isBlocked ? known.block : null) ?? { pool, zone, needs }
    )
  }

  /**
   * There must be room for a request that the gateway had refused too, or the VM would start only to be stopped. Beyond
   * the first, VMs may hold half of what is left, so that their harnesses can pay for a model.
   */
  #findSpentCeiling(pool: GcePool, { account }: OpenDispatch): Blocker | undefined {
    const interval = priceOf(pool.usdPerHour, BILLING_INTERVAL_MS)
    const now = this.#now.getTime()
    const { spending } = this.#snapshot
    const { day } = spending
    const room = Math.min(leftOf(account), leftOf(day))
    const refusals = begunUnder(spending, account).flatMap(({ refusal }) =>
      refusal && !refusal.until && refusal.amount <= room ? refusal.amount : [],
    )
    const refused = Math.max(0, ...refusals)
    for (const [resource, { id, ceiling, spent, reserved }, advice] of [
      ['dispatch_cost', account, "Raise the dispatch's cost ceiling for more."],
      ['daily_cost', day, 'More is allowed at midnight UTC, or with a higher budgets.dailyCostUsd.'],
    ] as const) {
      const forVms = reserved + (this.#held.get(id) ?? 0)
      const taken = spent + forVms
      const amount = interval + Math.max(refused, forVms > 0 ? forVms + interval : 0)
      if (interval === 0 || taken + amount <= ceiling) continue
      const [limit, used, needed] = [toUsd(ceiling), toUsd(taken), toUsd(amount)]
      const message = `${formatUsd(used)} of ${formatUsd(limit)} is spent or held, and work on a VM needs ${formatUsd(needed)} to be free. ${advice}`
      const retryAt =
        resource === 'daily_cost' && amount <= ceiling ? new Date(nextMidnight(now)).toISOString() : null
      return blockedBy('cost_ceiling', message, { resource, scope: id, limit, used, needed, retryAt })
    }
    return undefined
  }
}

function describeUnknown(scope: string, known: Region | undefined): Blocker {
  const { problem, readAt } = known ?? {}
  const message = problem
    ? `The quota of ${scope} cannot be read. ${problem.message}`
    : `The quota of ${scope} has not been read ${readAt ? 'lately; is a provisioning worker running?' : 'yet.'}`
  return blockedBy('quota_unknown', message, { resource: problem?.code ?? 'reading', scope })
}

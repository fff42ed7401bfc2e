import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { BILLING_INTERVAL_MS, priceOf } from '../cloud/price.ts'
import { findShortfall, isFresh } from '../cloud/quota.ts'
import { cloudOf, isSameTenant, regionOf, regionsOf, zonesIn } from '../cloud/traits.ts'
import type { CloudPool } from '../config/pools.ts'
import type { Config } from '../config/schema.ts'
import { type Blocker, blockedBy } from '../contracts/receipts.ts'
import { begunUnder, leftOf } from '../money/spending.ts'
import { count } from '../text/text.ts'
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

/** A machine takes no new lease in this last share of its life. */
const OLD_AGE = 0.25

/** The quota broker. It counts machines, their quota and their price as one pass of admission plans more. */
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
      const isSound = !machine.retiring && !machine.stall && isThere(machine.hostId)
      return { ...machine, isOpen: isSound && isYoung && isAsConfigured }
    })
  }

  /** A slot on a machine that exists or is on its way, else a new machine, else why there can be none. */
  find(pool: CloudPool, dispatch: OpenDispatch): Placement | Blocker {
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

    const trouble = this.#findTroubledMachine(pool)
    if (trouble) return trouble
    const [{ noun, maxMachines: limit }, scope] = [cloudOf(pool), pool.name]
    if (own.length >= limit) {
      const short = this.#snapshot.hosts.find((host) => host.pool === pool.name && host.shortage)
      if (short?.shortage) return explainShortage(short.name, short.shortage)
      const message = `The pool "${scope}" may have ${count(limit, noun)}, and none has a free slot.`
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

  /** Another machine would only share the fate of one that cannot be deleted, or cannot start. */
  #findTroubledMachine(pool: CloudPool): Blocker | undefined {
    const own = this.#snapshot.machines.filter((machine) => machine.pool.name === pool.name)
    const stuck = own.find(({ retiring, error }) => retiring && error)
    if (stuck?.error) {
      const message = `No ${cloudOf(pool).noun} is made until ${stuck.name} is known to be gone. ${stuck.error.message}`
      return blockedBy('cloud_capacity', message, { resource: stuck.error.code, scope: regionOf(stuck) })
    }
    const stalled = own.find(
      (machine) => machine.stall && !machine.retiring && isDeepStrictEqual(machine.pool, pool),
    )
    return stalled?.stall ?? undefined
  }

  #planIn(pool: CloudPool, region: string): MachinePlan | Blocker {
    const known = this.#snapshot.regions.find((row) => row.pool === pool.name && row.region === region)
    if (!known?.needs || !isFresh(pool, known.readAt, this.#now)) return describeUnknown(region, known)
    const { needs } = known
    const ours = this.#machines.filter((machine) => isSameTenant(machine.pool, pool))
    const isTrying = ours.some(
      (other) => other.pool.name === pool.name && regionOf(other) === region && other.isOpen && !other.hostId,
    )
    const isBlocked = isTrying || (known.blockedUntil !== null && known.blockedUntil > this.#now)
    const [zone = ''] = zonesIn(pool, region)
    return (
      findShortfall(pool, needs, known.quotas, ours) ??
      (isBlocked ? known.block : null) ?? { pool, zone, needs }
    )
  }

  /**
   * There must be room for a request that the gateway had refused too, or the machine would start only to be stopped. Beyond
   * the first, machines may hold half of what is left, so that their harnesses can pay for a model.
   */
  #findSpentCeiling(pool: CloudPool, { account }: OpenDispatch): Blocker | undefined {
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
      const forMachines = reserved + (this.#held.get(id) ?? 0)
      const taken = spent + forMachines
      const amount = interval + Math.max(refused, forMachines > 0 ? forMachines + interval : 0)
      if (interval === 0 || taken + amount <= ceiling) continue
      const [limit, used, needed] = [toUsd(ceiling), toUsd(taken), toUsd(amount)]
      const message = `${formatUsd(used)} of ${formatUsd(limit)} is spent or held, and work on a ${cloudOf(pool).noun} needs ${formatUsd(needed)} to be free. ${advice}`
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

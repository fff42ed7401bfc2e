import { randomUUID } from 'node:crypto'
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import type { Vitals } from '../shared/contracts/fleet.ts'
import {
  type JoinRequest,
  joinReceipt,
  type Orders,
  orders,
  type PollRequest,
} from '../shared/contracts/host-protocol.ts'
import { hasCode } from '../shared/errors/errors.ts'
import { keepPacked } from '../shared/git/repack.ts'
import { type Log, warnOf } from '../shared/runtime/log.ts'
import { atMost, pause, type Stoppable } from '../shared/runtime/timing.ts'
import { ControlPlane } from './control-plane/control-plane.ts'
import { type PaidTime, watchPaidTime } from './control-plane/paid-time.ts'
import { Relay } from './control-plane/relay.ts'
import type { Harnesses } from './harnesses/harnesses.ts'
import { HeldLease, type HostParts } from './lease/held-lease.ts'
import { measureMachine, watchVitals } from './sandbox/vitals.ts'
import type { Sandboxes } from './workspace/open-sandboxes.ts'
import { Prepared } from './workspace/prepared.ts'

/** The API answers a poll within three seconds. One that does not is frozen, and the next may be better. */
const POLL_TIMEOUT_MS = 6000
/** How long a host that is asked to stop gives its leases to store their work. */
const DRAIN_MS = 30_000
/** With less, no harness is kept warm. */
const SPARE_MEMORY_MB = 512

export interface HostOptions {
  /** Only one host may use it at a time. */
  folder: string
  urls: readonly string[]
  token: string
  name: string
  pool?: string | undefined
  slots?: number | undefined
  capabilities?: string[] | undefined
  sandboxes: Sandboxes
  harnesses: Harnesses
  log: Log
  /** It runs on a machine that Oxfleet made, and ends when that is no longer paid for. */
  isWhilePaid?: boolean | undefined
  /** Gives up waiting for an API to join. */
  signal: AbortSignal
}

export interface RunningHost extends Stoppable {
  /** Aborts, with the API's answer as its reason, when the host's token has been revoked. It has then dropped its leases. */
  revoked: AbortSignal
  /** Aborts when it is time to stop a host that runs only while it is paid for. */
  unpaid: AbortSignal
  /** When the API last answered its heartbeat. */
  heardAt: number
}

/** Joins the fleet and works leases until stopped. It waits for an API that is away, and throws if it is refused. */
export async function startHost(options: HostOptions): Promise<RunningHost> {
  const plane = new ControlPlane(options.urls, options.token, options.log)
  const meter = options.isWhilePaid ? watchPaidTime(plane, options.log) : undefined
  const host = new Host(
    { ...options, plane, relay: new Relay(plane), prepared: new Prepared() },
    options,
    meter,
  )
  await host.start().catch(async (error) => {
    await meter?.stop()
    await plane.agent.destroy()
    throw error
  })
  return host
}

class Host implements RunningHost {
  heardAt = Date.now()
  readonly #revoked = new AbortController()
  readonly revoked = this.#revoked.signal
  readonly unpaid: AbortSignal
  readonly #meter: PaidTime | undefined
  readonly #parts: HostParts
  readonly #options: HostOptions
  /** The leases that the control plane may still count as ours. */
  readonly #held = new Map<string, HeldLease>()
  /** The leases that still have processes or a workspace here. */
  readonly #busy = new Set<HeldLease>()
  readonly #done = new AbortController()
  readonly #readVitals: () => Promise<Vitals>
  #id = ''
  #isDraining = false
  #poll = new AbortController()
  #polling: Promise<void> | undefined
  #packing: Stoppable | undefined

  constructor(parts: HostParts, options: HostOptions, meter: PaidTime | undefined) {
    this.#meter = meter
    this.unpaid = meter?.unpaid ?? new AbortController().signal
    this.#parts = parts
    this.#options = options
    this.#readVitals = watchVitals(options.folder)
  }

  async start(): Promise<void> {
    await this.#join(AbortSignal.any([this.#options.signal, this.unpaid]))
    await this.#parts.relay.start()
    this.#polling = this.#pollUntilDone()
    this.#packing = keepPacked(this.#parts.sandboxes.listMirrors, this.#parts.log)
  }

  async stop(): Promise<void> {
    const { plane, relay, harnesses, sandboxes, log } = this.#parts
    const allEnded = () => Promise.all([...this.#busy].map(({ ended }) => ended))
    await this.#meter?.stop()
    this.#isDraining = true
    this.#poll.abort()
    for (const lease of this.#held.values()) lease.stop()
    await atMost(DRAIN_MS, allEnded())
    this.#done.abort()
    this.#poll.abort()
    await this.#polling
    for (const lease of this.#held.values()) lease.drop()
    await allEnded()
    await harnesses.stopIdle()
    await plane
      .call(`/hosts/${this.#id}/leave`, { method: 'POST', signal: AbortSignal.timeout(2000) })
      .catch(warnOf(log, 'the API was not told that this host has left'))
    await Promise.all([this.#packing?.stop(), relay.stop(), plane.agent.destroy(), sandboxes.clear()])
  }

  /** Each run has an id of its own. Naming the last one frees that one's leases without waiting for a timeout. */
  async #join(signal: AbortSignal): Promise<void> {
    const { folder, name, pool, slots, capabilities = [], sandboxes, harnesses } = this.#options
    const file = join(folder, 'host-id')
    const replaces = z.uuid().safeParse(await readFile(file, 'utf8').catch(() => '')).data ?? null
    const request: JoinRequest = {
      id: randomUUID(),
      replaces,
      name,
      pool,
      slots,
      machine: measureMachine(),
      vitals: await this.#readVitals(),
      capabilities: [...new Set([...capabilities, ...harnesses.capabilities])],
      sandboxProblem: sandboxes.problem,
    }
    const { plane } = this.#parts
    const { token } = await plane.post('/hosts/join', JSON.stringify(request), joinReceipt, { signal })
    plane.token = token ?? plane.token
    await mkdir(folder, { recursive: true })
    await writeFile(file, request.id)
    this.#id = request.id
  }

  async #pollUntilDone(): Promise<void> {
    const { plane, log, harnesses } = this.#parts
    while (!this.#done.signal.aborted) {
      this.#poll = new AbortController()
      const { signal } = this.#poll
      const vitals = await this.#readVitals()
      if ((vitals.freeMemoryMb ?? Infinity) < SPARE_MEMORY_MB) void harnesses.stopIdle()
      const held = [...this.#held.values()].map(({ assignment: { leaseId, generation }, state, inbox }) => ({
        leaseId,
        generation,
        state,
        messages: inbox.messages.length,
      }))
      const request: PollRequest = { held, draining: this.#isDraining, vitals }
      try {
        const path = `/hosts/${this.#id}/poll`
        this.#obey(
          await plane.post(path, JSON.stringify(request), orders, { signal, timeoutMs: POLL_TIMEOUT_MS }),
        )
        this.heardAt = Date.now()
      } catch (error) {
        if (signal.aborted) continue
        if (hasCode(error, 'token_revoked')) {
          for (const lease of this.#held.values()) lease.drop()
          return this.#revoked.abort(error)
        }
        warnOf(log, 'a heartbeat was refused')(error)
        await pause(1000, signal)
        // The control plane has been reset, or has retired this host.
        if (hasCode(error, 'not_found')) {
          await this.#join(signal).catch(warnOf(log, 'the host could not join again'))
        }
      }
    }
  }

  #obey({ start, stop, tell, drop }: Orders): void {
    for (const id of drop) {
      this.#held.get(id)?.drop()
      this.#held.delete(id)
    }
    for (const assignment of start.filter(({ leaseId }) => !this.#held.has(leaseId))) {
      const earlier = [...this.#busy].filter((lease) => lease.assignment.childId === assignment.childId)
      const lease = new HeldLease(this.#parts, assignment, Promise.all(earlier.map(({ ended }) => ended)))
      this.#held.set(assignment.leaseId, lease)
      this.#busy.add(lease)
      if (this.#isDraining) lease.stop()
      void lease.ended.then((isKnown) => {
        this.#busy.delete(lease)
        if (isKnown) this.#held.delete(assignment.leaseId)
        else this.#poll.abort()
      })
    }
    for (const { leaseId, messages } of tell) this.#held.get(leaseId)?.inbox.update(messages)
    for (const id of stop) this.#held.get(id)?.stop()
  }
}

import { LRUCache } from 'lru-cache'
import type { ForgeSettings } from '../../config/repositories.ts'
import { pause } from '../../runtime/timing.ts'
import { Throttled } from '../contract/forge-error.ts'
import { type Allowance, type Answer, pauseAskedBy, untilReset, type WriteLimit } from './allowance.ts'

export const READERS = 4
/** A longer wait is handed back to the caller, so that it holds no worker's slot. */
const LONGEST_WAIT_MS = 3000
/** This share of the primary limit is kept from routine looks, so that finished work can still be published. */
const RESERVE = 0.1

/** `routine` is a look at what is already published, which can wait. */
export type CallKind = 'read' | 'routine' | 'write'

/** Keeps a process's calls to one forge within its limits, and within what it has asked for. */
export class Pacing {
  readonly #forge: ForgeSettings
  readonly #allowance: Allowance
  readonly #pushed = new LRUCache<string, true>({ max: 1000 })
  /** Refusals in a row that named no wait. */
  readonly #strikes = { reads: 0, writes: 0 }

  constructor(forge: ForgeSettings, allowance: Allowance) {
    this.#forge = forge
    this.#allowance = allowance
  }

  async awaitPauses(kind: CallKind): Promise<void> {
    const { url } = this.#forge
    for (const scope of kind === 'read' ? [url] : [url, `${url} ${kind}`])
      await this.#waitOut(await this.#allowance.findPause(scope))
  }

  /** Call `done` when the write has ended. */
  async takeWrite(): Promise<{ done(): Promise<void> }> {
    await this.awaitPauses('write')
    return this.#take(this.#forge.url, this.#forge.writeLimits)
  }

  async takePullRequest(): Promise<void> {
    await this.awaitPauses('write')
    await this.#take(`${this.#forge.url} pull requests`, this.#forge.pullRequestLimits)
  }

  /** A push that repeats an earlier one, which has the same `name`, changes nothing and does not count. */
  async takePush(repository: string, name: string): Promise<void> {
    if (this.#pushed.has(repository + name)) return
    await this.#take(`${repository} pushes`, this.#forge.pushLimits)
    this.#pushed.set(repository + name, true)
  }

  async noteSuccess(kind: CallKind, headers: Answer['headers']): Promise<void> {
    const { url } = this.#forge
    this.#strikes[kind === 'write' ? 'writes' : 'reads'] = 0
    const left = Number(headers['x-ratelimit-remaining'])
    // The requests that are already under way need what is left.
    if (left <= READERS + 1) await this.#allowance.pause(url, untilReset(headers, Date.now()))
    else if (left <= RESERVE * Number(headers['x-ratelimit-limit']))
      await this.#allowance.pause(`${url} routine`, untilReset(headers, Date.now()))
  }

  /** Throws if a refusal is about a rate. */
  async noteRefusal(kind: CallKind, answer: Answer): Promise<void> {
    const { url } = this.#forge
    const side = kind === 'write' ? 'writes' : 'reads'
    const ms = pauseAskedBy(answer, this.#strikes[side], Date.now())
    if (ms === undefined) return
    this.#strikes[side] += 1
    await this.#allowance.pause(answer.status === 422 ? `${url} write` : url, ms)
    throw new Throttled(url, new Date(Date.now() + ms))
  }

  async #take(scope: string, limits: readonly WriteLimit[]) {
    for (;;) {
      const turn = await this.#allowance.takeWrite(scope, limits)
      if (typeof turn !== 'number') return turn
      await this.#waitOut(turn)
    }
  }

  async #waitOut(ms: number): Promise<void> {
    if (ms > LONGEST_WAIT_MS) throw new Throttled(this.#forge.url, new Date(Date.now() + ms))
    if (ms > 0) await pause(ms)
  }
}

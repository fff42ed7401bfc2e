import type { Settlement } from '../../db/ledger/settle.ts'
import type { Model } from '../../shared/config/models.ts'
import type { Ending } from '../../shared/contracts/wires.ts'
import { BYTES_PER_TOKEN } from '../../shared/planning/context-budget.ts'
import { withoutNul } from '../../shared/text/text.ts'
import { toNanos } from '../../shared/units/money.ts'
import type { Parcel } from './outbound.ts'
import { costOf, worstCaseOf } from './price.ts'
import type { Result } from './upstream.ts'
import type { Reading, Stop, Usage } from './wires/wire.ts'

/** What is assumed of a provider: it writes no faster than this, unless it has been seen to, and it stops this soon. */
const TOKENS_PER_SECOND = 500
const STOPS_WITHIN_SECONDS = 2

interface Sent {
  parcel: Parcel
  /** Our guess. */
  inputTokens: number
  /** The highest `speed` that the route has shown. */
  fastest: number
}

/** Watches one reply go by, and says how it ended and what to charge for it. */
export class Meter {
  usage: Usage | undefined
  #promptUsage: Usage | undefined
  #billedUsd: number | undefined
  #servedModel: string | undefined
  #stop: Stop | undefined
  readonly #sentAt = performance.now()
  #bytes = 0
  #hasWords = false
  #callsTool = false
  #isRefusal = false
  #hasFailed = false
  #hasThought = false

  see(reading: Reading): void {
    const { text, thought, call, isRefusal, stop, usage, costUsd, model, isError } = reading
    this.#promptUsage ??= reading.promptUsage
    this.#hasThought ||= Boolean(reading.isThinking)
    // A running total from before an error does not say what the error cost.
    if (isError && !this.#hasFailed) this.#billedUsd = undefined
    this.#hasFailed ||= Boolean(isError)
    // Some servers put running totals on every chunk, so the last one counts.
    if (usage) this.usage = makeConsistent(usage)
    this.#billedUsd = costUsd ?? this.#billedUsd
    this.#servedModel = model || this.#servedModel
    this.#stop = stop ?? this.#stop
    this.#bytes += Buffer.byteLength(`${text ?? ''}${thought ?? ''}${call ?? ''}`)
    this.#hasWords ||= /\S/.test(text ?? '')
    this.#callsTool ||= Boolean(call)
    this.#isRefusal ||= Boolean(isRefusal)
  }

  /** Whether there is any sign that the model has run. */
  get hasOutput(): boolean {
    return this.#bytes > 0 || this.#hasThought || (this.usage ?? this.#promptUsage) !== undefined
  }

  ending(outputLimit: number): Ending {
    const stop = this.#stop ?? 'done'
    if (stop !== 'done' && stop !== 'tools') return stop
    if (this.#callsTool) return 'tools'
    if (stop === 'tools') return 'garbled'
    // llama.cpp calls a response complete that it has cut off.
    if (this.usage?.outputTokens === outputLimit) return 'cut_off'
    return this.#isRefusal ? 'refused' : this.#hasWords ? 'answer' : 'empty'
  }

  /** How many tokens a second the model wrote, taken over at least a second. */
  get speed(): number {
    return (this.usage?.outputTokens ?? 0) / Math.max(1, this.#seconds)
  }

  get #seconds(): number {
    return (performance.now() - this.#sentAt) / 1000
  }

  /** What the provider has not said is charged at the most that it can have been. */
  settlement(result: Result, model: Model, sent: Sent): Omit<Settlement, 'id'> {
    // Postgres refuses a NUL and half a surrogate pair, and would refuse the whole batch with it.
    const servedModel = this.#servedModel && Buffer.from(withoutNul(this.#servedModel)).toString()
    const [{ outcome }, { usage }] = [result, this]
    const known = { outcome, servedModel, ...usage, estimated: false }
    const isOver = outcome === 'succeeded' || this.#hasFailed
    if (isOver && usage && this.#billedUsd !== undefined) return { ...known, cost: toNanos(this.#billedUsd) }
    if (outcome === 'refused') return { ...known, cost: 0 }
    if (usage && outcome === 'succeeded') return { ...known, cost: costOf(model, usage) }

    const { bounds } = sent.parcel
    const written = Math.max(this.#bytes, usage?.outputTokens ?? 0)
    const outputTokens = Math.min(bounds.outputTokens, written + this.#boundUnseen(result, model, sent))
    const prompt = this.#promptUsage && makeConsistent(this.#promptUsage)
    const cost = prompt
      ? costOf(model, { ...prompt, outputTokens })
      : worstCaseOf(model, { ...bounds, outputTokens })
    const guess = {
      inputTokens: sent.inputTokens,
      ...prompt,
      outputTokens: Math.ceil(this.#bytes / BYTES_PER_TOKEN),
    }
    return { ...guess, ...known, cost, estimated: true }
  }

  /** The most tokens that the model can have made without our seeing them. */
  #boundUnseen(result: Result, { dialect }: Model, { parcel, fastest }: Sent): number {
    if (this.#hasFailed && this.#promptUsage && !this.#hasThought) return 0
    const leftBy = result.outcome === 'cancelled' ? 'connection' : 'leftBy' in result && result.leftBy
    if (leftBy === 'proxy' || (leftBy && (dialect?.writesOn || !parcel.request.stream)))
      return Number.POSITIVE_INFINITY
    const speed = Math.max(TOKENS_PER_SECOND * parcel.request.replies, 2 * fastest)
    return Math.ceil(speed * (this.#seconds + STOPS_WITHIN_SECONDS))
  }
}

/** What was read from the cache and written to it are parts of the input. */
function makeConsistent(usage: Usage): Usage {
  const cachedInputTokens = Math.min(usage.cachedInputTokens, usage.inputTokens)
  const cacheWriteTokens = Math.min(usage.cacheWriteTokens, usage.inputTokens - cachedInputTokens)
  const hourWriteTokens = Math.min(usage.hourWriteTokens ?? 0, cacheWriteTokens)
  return { ...usage, cachedInputTokens, cacheWriteTokens, hourWriteTokens }
}

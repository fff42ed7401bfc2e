import type { Settlement } from '../../db/ledger/settle.ts'
import type { Model } from '../../shared/config/models.ts'
import type { RequestOutcome } from '../../shared/contracts/fleet.ts'
import type { Ending } from '../../shared/contracts/wires.ts'
import { BYTES_PER_TOKEN } from '../../shared/planning/context-budget.ts'
import { withoutNul } from '../../shared/text/text.ts'
import { toNanos } from '../../shared/units/money.ts'
import { costOf } from './price.ts'
import type { Reading, Stop, Usage } from './wires/wire.ts'

/** Watches one reply go by, and says how it ended and what to charge for it. */
export class Meter {
  usage: Usage | undefined
  #promptUsage: Usage | undefined
  #billedUsd: number | undefined
  #servedModel: string | undefined
  #stop: Stop | undefined
  #characters = 0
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
    this.#characters += (text?.length ?? 0) + (thought?.length ?? 0) + (call?.length ?? 0)
    this.#hasWords ||= /\S/.test(text ?? '')
    this.#callsTool ||= Boolean(call)
    this.#isRefusal ||= Boolean(isRefusal)
  }

  /** Whether there is any sign that the model has run. */
  get hasOutput(): boolean {
    return this.#characters > 0 || this.usage !== undefined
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

  /** `unknown` is what to go by when the provider has not said. */
  settlement(
    outcome: RequestOutcome,
    model: Model,
    unknown: { inputTokens: number; worstCase: number },
  ): Omit<Settlement, 'id'> {
    // Postgres refuses a NUL and half a surrogate pair, and would refuse the whole batch with it.
    const servedModel = this.#servedModel && Buffer.from(withoutNul(this.#servedModel)).toString()
    const { usage } = this
    const known = { outcome, servedModel, ...usage, estimated: false }
    const isOver = outcome === 'succeeded' || this.#hasFailed
    if (isOver && usage && this.#billedUsd !== undefined) return { ...known, cost: toNanos(this.#billedUsd) }
    if (outcome === 'refused') return { ...known, cost: 0 }
    if (usage && outcome === 'succeeded') return { ...known, cost: costOf(model, usage) }
    if (this.#hasFailed && this.#promptUsage && !this.#hasThought) {
      // The provider has stopped by itself, and all that the model made was seen. A character is at most three tokens.
      const most = makeConsistent({ ...this.#promptUsage, outputTokens: 3 * this.#characters })
      return { ...most, ...known, cost: Math.min(costOf(model, most), unknown.worstCase), estimated: true }
    }
    // A provider may go on generating, and billing, after we hang up. Only the worst case keeps the ceiling true.
    const guess = {
      inputTokens: unknown.inputTokens,
      outputTokens: Math.ceil(this.#characters / BYTES_PER_TOKEN),
    }
    return { ...guess, ...known, cost: unknown.worstCase, estimated: true }
  }
}

/** What was read from the cache and written to it are parts of the input. */
function makeConsistent(usage: Usage): Usage {
  const cachedInputTokens = Math.min(usage.cachedInputTokens, usage.inputTokens)
  const cacheWriteTokens = Math.min(usage.cacheWriteTokens, usage.inputTokens - cachedInputTokens)
  const hourWriteTokens = Math.min(usage.hourWriteTokens ?? 0, cacheWriteTokens)
  return { ...usage, cachedInputTokens, cacheWriteTokens, hourWriteTokens }
}

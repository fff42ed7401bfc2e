import type { Settlement } from '../../db/ledger/settle.ts'
import type { Route } from '../../shared/config/routes.ts'
import type { RequestOutcome } from '../../shared/contracts/fleet.ts'
import { toNanos } from '../../shared/money.ts'
import { BYTES_PER_TOKEN } from '../../shared/planning/context-budget.ts'
import { withoutNul } from '../../shared/text.ts'
import { costOf, type Outbound } from './outbound.ts'
import { type ProviderUsage, type ReplyPart, tokensOf } from './wire.ts'

/** Watches one reply go by, and says what to charge for it. */
export class Meter {
  #usage: ProviderUsage | undefined
  #billedUsd: number | undefined
  #servedModel: string | undefined
  #characters = 0

  see(part: ReplyPart): void {
    // Some servers put running totals on every chunk, so the last one counts.
    this.#usage = part.usage ?? part.x_groq?.usage ?? this.#usage
    this.#billedUsd = part.usage?.cost ?? part.cost ?? this.#billedUsd
    this.#servedModel = part.model || this.#servedModel
    for (const { delta, message } of part.choices ?? []) {
      const { content, reasoning, reasoning_content, tool_calls: calls } = delta ?? message ?? {}
      const thought = reasoning ?? reasoning_content
      this.#characters +=
        (content?.length ?? 0) + (thought?.length ?? 0) + (calls ? JSON.stringify(calls).length : 0)
    }
  }

  /** Whether there is any sign that the model has run. */
  get hasOutput(): boolean {
    return this.#characters > 0 || this.#usage !== undefined
  }

  get tokens(): number | undefined {
    return this.#usage && this.#usage.prompt_tokens + this.#usage.completion_tokens
  }

  settlement(outcome: RequestOutcome, route: Route, outbound: Outbound): Omit<Settlement, 'id'> {
    // Postgres refuses a NUL and half a surrogate pair, and would refuse the whole batch with it.
    const servedModel = this.#servedModel && Buffer.from(withoutNul(this.#servedModel)).toString()
    if (outcome === 'refused') return { outcome, servedModel, cost: 0, estimated: false }
    const tokens = this.#usage && tokensOf(this.#usage)
    if (tokens && outcome === 'succeeded') {
      const cost = this.#billedUsd === undefined ? costOf(route.model, tokens) : toNanos(this.#billedUsd)
      return { outcome, servedModel, ...tokens, cost, estimated: false }
    }
    // A provider may go on generating, and billing, after we hang up. Only the worst case keeps the ceiling true.
    const guess = {
      inputTokens: outbound.size.inputTokens,
      outputTokens: Math.ceil(this.#characters / BYTES_PER_TOKEN),
    }
    return { outcome, servedModel, ...(tokens ?? guess), cost: outbound.worstCaseOn(route), estimated: true }
  }
}

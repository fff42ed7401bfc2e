import type { Settlement } from '../../db/ledger/holds.ts'
import type { Model } from '../../shared/config/schema.ts'
import type { RequestOutcome } from '../../shared/contracts/fleet.ts'
import { toNanos } from '../../shared/money.ts'
import { withoutNul } from '../../shared/text.ts'
import { costOf } from './pricing.ts'
import { type ProviderUsage, type ReplyPart, tokensOf } from './wire.ts'

const CHARACTERS_PER_TOKEN = 4

/** Watches one reply go by, and says what to charge for it. */
export class Meter {
  #usage: ProviderUsage | undefined
  #servedModel: string | null = null
  #characters = 0

  see(part: ReplyPart): void {
    // Some servers put running totals on every chunk, so the last one counts.
    this.#usage = part.usage ?? this.#usage
    if (part.model) this.#servedModel = withoutNul(part.model)
    for (const { delta, message } of part.choices ?? []) {
      const { content, tool_calls: calls } = delta ?? message ?? {}
      this.#characters += (content?.length ?? 0) + (calls ? JSON.stringify(calls).length : 0)
    }
  }

  settlement(
    outcome: RequestOutcome,
    model: Model,
    request: { body: string; worstCase: number },
  ): Settlement {
    const known = { outcome, servedModel: this.#servedModel }
    if (outcome === 'refused') return { ...known, cost: 0, estimated: false }
    if (this.#usage && outcome === 'succeeded') {
      const tokens = tokensOf(this.#usage)
      const { cost } = this.#usage
      return {
        ...known,
        ...tokens,
        cost: cost == null ? costOf(model, tokens) : toNanos(cost),
        estimated: false,
      }
    }
    // A provider may go on generating, and billing, after we hang up. Only the worst case keeps the ceiling true.
    const guess = {
      inputTokens: Math.ceil(request.body.length / CHARACTERS_PER_TOKEN),
      outputTokens: Math.ceil(this.#characters / CHARACTERS_PER_TOKEN),
    }
    return {
      ...known,
      ...(this.#usage ? tokensOf(this.#usage) : guess),
      cost: request.worstCase,
      estimated: true,
    }
  }
}

import { type Model, type Prices, pricesToday } from '../../shared/config/models.ts'
import { MAX_USD, toNanos } from '../../shared/units/money.ts'
import type { Usage } from './wires/wire.ts'

/** As multiples of the input price. Every provider that bills writes to its cache has these. */
const WRITE = 1.25
const HOUR_WRITE = 2

/** The prices that hold today for a prompt of any size, and then each dearer tier. */
function listPrices(model: Model, inputTokens: number): Prices[] {
  const tiers = model.tiers.filter(({ aboveTokens }) => inputTokens > aboveTokens)
  return [pricesToday(model), ...tiers.toSorted((a, b) => a.aboveTokens - b.aboveTokens)]
}

/** In nano-dollars: a dollar per million tokens is a thousand of them per token. */
function costAt(prices: Prices, usage: Omit<Usage, 'reasoningTokens'>): number {
  const {
    inputUsdPerMTok: input,
    cachedInputUsdPerMTok = input,
    cacheWriteUsdPerMTok = WRITE * input,
  } = prices
  const { inputTokens, cachedInputTokens, cacheWriteTokens, hourWriteTokens = 0, outputTokens } = usage
  const micros =
    (inputTokens - cachedInputTokens - cacheWriteTokens) * input +
    cachedInputTokens * cachedInputUsdPerMTok +
    (cacheWriteTokens - hourWriteTokens) * cacheWriteUsdPerMTok +
    hourWriteTokens * HOUR_WRITE * input +
    outputTokens * prices.outputUsdPerMTok
  // More than any ceiling, and still a number that sums exactly.
  return Math.min(Math.round(micros * 1000), toNanos(MAX_USD + 1))
}

export const costOf = (model: Model, usage: Usage): number =>
  costAt(listPrices(model, usage.inputTokens).at(-1) ?? model, usage)

export interface Bounds {
  inputTokens: number
  outputTokens: number
  /** For how long the request asks to be cached. */
  mark: 'minutes' | 'hour' | undefined
}

/** The most that a request within these bounds can cost, however the provider's cache treats it. */
export function worstCaseOf(model: Model, { inputTokens, outputTokens, mark }: Bounds): number {
  const plain = { inputTokens, cachedInputTokens: 0, cacheWriteTokens: 0, outputTokens }
  const written = {
    ...plain,
    cacheWriteTokens: inputTokens,
    hourWriteTokens: mark === 'hour' ? inputTokens : 0,
  }
  const mayWrite = mark || model.cacheWriteUsdPerMTok !== undefined
  const usages = [plain, { ...plain, cachedInputTokens: inputTokens }, ...(mayWrite ? [written] : [])]
  return Math.max(
    ...listPrices(model, inputTokens).flatMap((prices) => usages.map((usage) => costAt(prices, usage))),
  )
}

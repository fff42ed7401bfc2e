import type { Route } from '../../shared/config/routes.ts'
import type { Model } from '../../shared/config/schema.ts'
import type { Tokens } from '../../shared/contracts/receipts.ts'
import type { Size } from '../../shared/lanes/budget.ts'
import { MAX_USD, toNanos } from '../../shared/money.ts'
import { BYTES_PER_TOKEN } from '../../shared/planning/context-budget.ts'
import { type CompletionRequest, isBlankTurn } from './wire.ts'

/** In nano-dollars: a dollar per million tokens is a thousand of them per token. */
export function costOf(model: Model, tokens: Omit<Tokens, 'reasoningTokens'>): number {
  const { inputUsdPerMTok, cachedInputUsdPerMTok = inputUsdPerMTok, outputUsdPerMTok } = model
  const fresh = (tokens.inputTokens - tokens.cachedInputTokens) * inputUsdPerMTok
  const rest = tokens.cachedInputTokens * cachedInputUsdPerMTok + tokens.outputTokens * outputUsdPerMTok
  // More than any ceiling, and still a number that sums exactly.
  return Math.min(Math.round((fresh + rest) * 1000), toNanos(MAX_USD + 1))
}

/** A request as it would go to any route, with an output limit that makes its worst case finite. */
export class Outbound {
  readonly request: CompletionRequest
  readonly size: Size
  /** All that is the same on every route, as JSON without its opening brace. */
  readonly #common: Buffer
  readonly #hasLinks: boolean

  constructor(request: CompletionRequest) {
    const { model, max_tokens, max_completion_tokens, ...rest } = request
    const usage = request.stream && { stream_options: { ...request.stream_options, include_usage: true } }
    const json = JSON.stringify({
      ...rest,
      ...usage,
      messages: request.messages.filter((message) => !isBlankTurn(message)),
    })
    this.request = request
    this.#common = Buffer.from(json).subarray(1)
    this.#hasLinks = /"type":"(image_url|file|video_url)"/.test(json)
    this.size = {
      inputTokens: Math.ceil(this.#common.length / BYTES_PER_TOKEN),
      maxOutputTokens: max_completion_tokens ?? max_tokens ?? Number.MAX_SAFE_INTEGER,
    }
  }

  bodyFor(route: Route): Buffer {
    return Buffer.concat([Buffer.from(this.#headFor(route)), this.#common])
  }

  worstCaseOn(route: Route): number {
    const { model } = route
    const bytes = this.#headFor(route).length + this.#common.length
    // No token of text is shorter than a byte, but a link to an image or a file can stand for any number of them.
    const inputTokens = this.#hasLinks ? Math.max(model.contextTokens, bytes) : bytes
    const cachedInputTokens = (model.cachedInputUsdPerMTok ?? 0) > model.inputUsdPerMTok ? inputTokens : 0
    return costOf(model, {
      inputTokens,
      cachedInputTokens,
      outputTokens: this.#limitOn(route) * (this.request.n ?? 1),
    })
  }

  #limitOn({ model }: Route): number {
    return Math.min(this.size.maxOutputTokens, model.maxOutputTokens)
  }

  #headFor(route: Route): string {
    const asked = this.request.max_completion_tokens ? 'max_completion_tokens' : 'max_tokens'
    const field = route.lane.outputLimitField ?? asked
    return `{"model":${JSON.stringify(route.model.id ?? route.name)},"${field}":${this.#limitOn(route)},`
  }
}

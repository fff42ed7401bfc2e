import type { Model } from '../../shared/config/schema.ts'
import type { Tokens } from '../../shared/contracts/receipts.ts'
import type { CompletionRequest } from './wire.ts'

/** In nano-dollars: a dollar per million tokens is a thousand of them per token. */
export function costOf(model: Model, tokens: Omit<Tokens, 'reasoningTokens'>): number {
  const { inputUsdPerMTok, cachedInputUsdPerMTok = inputUsdPerMTok, outputUsdPerMTok } = model
  const fresh = (tokens.inputTokens - tokens.cachedInputTokens) * inputUsdPerMTok
  return Math.round(
    (fresh + tokens.cachedInputTokens * cachedInputUsdPerMTok + tokens.outputTokens * outputUsdPerMTok) *
      1000,
  )
}

/** The body that goes upstream, with an output limit that makes its worst case finite, and that worst case. */
export function prepare(request: CompletionRequest, model: Model): { body: string; worstCase: number } {
  const { max_tokens, max_completion_tokens, ...rest } = request
  const limit = Math.min(max_completion_tokens ?? max_tokens ?? model.maxOutputTokens, model.maxOutputTokens)
  const body = JSON.stringify({
    ...rest,
    model: model.id ?? request.model,
    [max_completion_tokens ? 'max_completion_tokens' : 'max_tokens']: limit,
    ...(request.stream && { stream_options: { ...request.stream_options, include_usage: true } }),
  })
  // No token of text is shorter than a byte, but a link to an image or a file can stand for any number of them.
  const hasLinks = /"type":"(image_url|file|video_url)"/.test(body)
  const inputTokens = hasLinks
    ? Math.max(model.contextTokens, Buffer.byteLength(body))
    : Buffer.byteLength(body)
  return {
    body,
    worstCase: costOf(model, { inputTokens, cachedInputTokens: 0, outputTokens: limit * (request.n ?? 1) }),
  }
}

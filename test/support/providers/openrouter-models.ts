import { findClaudeFaults, findMarkFaults, SONNET } from './claude.ts'
import { findSignatureFaults, GEMINI_PRO, googleError } from './gemini.ts'
import { ofType, partsOf } from './prompt.ts'
import { markedCache } from './prompt-cache.ts'

// Reasoning: github.com/OpenRouterTeam/docs, reasoning-tokens.mdx
// Caches: github.com/OpenRouterTeam/docs, prompt-caching.mdx

const asText = ({ reasoning }, fields) =>
  reasoning ? [{ type: 'reasoning.text', text: reasoning, ...fields }] : []

const claude = {
  ...SONNET,
  upstream: 'Anthropic',
  seesPictures: true,
  thinks: ({ reasoning, reasoning_effort: effort = reasoning?.effort }) =>
    effort ? effort !== 'none' : Boolean(reasoning?.enabled || reasoning?.max_tokens),
  details: (answer) => asText(answer, { signature: answer.seal, format: 'anthropic-claude-v1' }),
  *findFaults(exchange) {
    yield* findClaudeFaults(exchange)
    yield* findMarkFaults(exchange)
    const thoughts = ofType('reasoning', partsOf(exchange.prompt))
    if (thoughts.some(({ text, seal }) => text && seal && !exchange.issued.seals.has(seal))) {
      yield 'Invalid `signature` in `thinking` block'
    }
  },
  rawError: (message) => ({ type: 'error', error: { type: 'invalid_request_error', message } }),
}

const gemini = {
  ...GEMINI_PRO,
  upstream: 'Google',
  seesPictures: true,
  thinks: () => true,
  details(answer) {
    const [format, id] = ['google-gemini-v1', answer.calls[0]?.id]
    return [
      ...asText(answer, { format }),
      ...(id ? [{ type: 'reasoning.encrypted', data: answer.seal, id, format }] : []),
    ]
  },
  // github.com/microsoft/vscode/issues/279676
  findFaults: (exchange) =>
    findSignatureFaults(exchange, (parts) => ofType('reasoning', parts).find(({ seal }) => seal)?.seal),
  rawError: (message) => googleError({ status: 400, message }),
}

// The prices of Qwen and gpt-oss: github.com/pydantic/genai-prices
export const MODELS = {
  'anthropic/claude-sonnet-4.6': claude,
  'google/gemini-3.1-pro-preview': gemini,
  'qwen/qwen3-coder-plus': {
    prices: { input: 0.65, cached: 0.13, written: 0.8125, output: 3.25 },
    window: 1_000_000,
    maxOutput: 65_536,
    cache: markedCache({ minimum: 1024, takesRequestMark: false, takesHour: false }),
  },
  'openai/gpt-oss-120b': {
    prices: { input: 0.039, output: 0.18 },
    window: 131_072,
    maxOutput: 32_768,
    thinks: () => true,
    details: (answer) => asText(answer, { format: 'unknown' }),
  },
}

const PRICE_NAMES = {
  input: 'prompt',
  output: 'completion',
  cached: 'input_cache_read',
  written: 'input_cache_write',
  writtenForHour: 'input_cache_write_1h',
}

/** In dollars for one token, as strings. */
const listPrices = (prices) =>
  Object.fromEntries(
    Object.entries(prices).map(([name, usd]) => [
      PRICE_NAMES[name],
      (usd / 1e6).toFixed(12).replace(/0+$/, ''),
    ]),
  )

/** github.com/OpenRouterTeam/docs, models.mdx */
export const listModels = () =>
  Object.entries(MODELS).map(([id, { prices, long, window, maxOutput, seesPictures, thinks }]) => ({
    id,
    canonical_slug: id,
    name: id,
    created: 1,
    context_length: window,
    architecture: {
      input_modalities: seesPictures ? ['text', 'image'] : ['text'],
      output_modalities: ['text'],
    },
    pricing: {
      ...listPrices(prices),
      ...(long && { overrides: [{ min_prompt_tokens: long.above, ...listPrices(long.prices) }] }),
    },
    top_provider: { context_length: window, max_completion_tokens: maxOutput, is_moderated: false },
    supported_parameters: [
      'max_tokens',
      'temperature',
      'tool_choice',
      'tools',
      ...(thinks ? ['include_reasoning', 'reasoning'] : []),
    ],
  }))

import { countPlainly, HABITS, writeCall } from './formats/chat.ts'
import { hasBearer } from './key.ts'
import { findUnpaired, ofType } from './prompt.ts'
import { automaticCache, MINUTE } from './prompt-cache.ts'

export const GEMINI_PRO = {
  prices: { input: 2, cached: 0.2, output: 12 },
  long: { above: 200_000, prices: { input: 4, cached: 0.4, output: 18 } },
  window: 1_048_576,
  maxOutput: 65_536,
  // ai.google.dev/gemini-api/docs/caching gives the minimum, and for a lifetime only "a short amount of
  // time".
  cache: automaticCache({ minimum: 4096, lifetimeMs: 5 * MINUTE }),
}

// It refuses store, metadata, prompt_cache_key and the like: github.com/Routstr/routstr-core/issues/505,
// github.com/leookun/cursor-byok/issues/112, github.com/MinLL/SkyrimNet-GamePlugin/issues/77
const FIELDS =
  `audio extra_body max_completion_tokens max_tokens messages modalities model n parallel_tool_calls
  presence_penalty reasoning_effort response_format service_tier stop stream stream_options temperature
  tool_choice tools top_p user`.split(/\s+/)

const STATUSES = {
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  500: 'INTERNAL',
  503: 'UNAVAILABLE',
  504: 'DEADLINE_EXCEEDED',
}

/**
 * Each step since the user last spoke must bring back its signature, which `sealOf` finds among the step's
 * parts. ai.google.dev/gemini-api/docs/thought-signatures, github.com/anomalyco/opencode/issues/4832
 */
export function* findSignatureFaults({ prompt: { messages }, issued }, sealOf) {
  const turnStart = messages.findLastIndex(({ role }) => role === 'user')
  for (const [position, { parts }] of messages.entries()) {
    const [call] = ofType('call', parts)
    if (!call || position < turnStart) continue
    const seal = sealOf(parts)
    if (!seal) {
      yield `Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly. Additional data, function call \`default_api:${call.name}\` , position ${position + 1}.`
    } else if (seal !== 'skip_thought_signature_validator' && !issued.seals.has(seal)) {
      yield 'Corrupted thought signature.'
    }
  }
}

export const googleError = ({ status, message }) => ({
  error: { code: status, message, status: STATUSES[status] ?? 'INVALID_ARGUMENT' },
})

export const gemini = {
  path: '/v1beta/openai',
  wires: ['chat'],
  models: { 'gemini-3.1-pro-preview': GEMINI_PRO, 'models/gemini-3.1-pro-preview': GEMINI_PRO },
  pages: {
    '/models': () => ({
      object: 'list',
      data: [
        {
          id: 'models/gemini-3.1-pro-preview',
          object: 'model',
          owned_by: 'google',
          display_name: 'Gemini 3.1 Pro Preview',
        },
      ],
    }),
  },

  findKeyFault: (headers) =>
    !hasBearer(headers) && { message: 'API key not valid. Please pass a valid API key.' },
  unknownModel: (id) => ({ message: `models/${id} is not found, or is not supported for generateContent.` }),

  *findFaults(exchange) {
    const { body, model, prompt, size } = exchange
    for (const name of Object.keys(body).filter((name) => !FIELDS.includes(name))) {
      yield { message: `Invalid JSON payload received. Unknown name "${name}": Cannot find field.` }
    }
    if (findUnpaired(prompt)) {
      yield {
        message:
          'Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.',
      }
    }
    for (const message of findSignatureFaults(exchange, (parts) => ofType('call', parts)[0].seal))
      yield { message }
    if (size > model.window) {
      yield {
        message: `The input token count (${size}) exceeds the maximum number of tokens allowed (${model.window}).`,
      }
    }
  },

  // An array: github.com/Routstr/routstr-core/issues/505
  errorBody: (fault, wire) => (wire ? [googleError(fault)] : googleError(fault)),

  // Thinking shows only in the total: github.com/Clarifai/clarifai-python/pull/978
  hidesThinking: true,
  chat: {
    finishReasons: { ...HABITS.finishReasons, calls: 'stop' },
    calls: ({ answer }) =>
      answer.calls.map((call, n) => ({
        ...writeCall(call),
        ...(n === 0 && { extra_content: { google: { thought_signature: answer.seal } } }),
      })),
    // Parallel calls under one index: github.com/NousResearch/hermes-agent/issues/62937
    streamCalls: (calls) => calls.map((call) => [{ index: 0, ...call }]),
    usage: ({ tokens }) => ({
      ...countPlainly(tokens),
      completion_tokens: tokens.output - tokens.thinking,
      ...(tokens.cached > 0 && { prompt_tokens_details: { cached_tokens: tokens.cached } }),
    }),
    failure: () => googleError({ status: 503, message: 'The model is overloaded. Please try again later.' }),
  },
}

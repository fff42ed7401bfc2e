import { newId } from './answer.ts'
import { countPlainly, HABITS, streamWholeCalls } from './formats/chat.ts'
import { hasBearer } from './key.ts'
import { ofType } from './prompt.ts'
import { automaticCache, HOUR } from './prompt-cache.ts'

const MODELS = {
  'openai/gpt-oss-120b': {
    prices: { input: 0.15, cached: 0.075, output: 0.6 },
    window: 131_072,
    maxOutput: 65_536,
    // The lifetime: console.groq.com/docs/prompt-caching
    cache: automaticCache({ minimum: 1024, lifetimeMs: 2 * HOUR }),
  },
}

// The request types of github.com/groq/groq-typescript, and stream_options.
const PROPERTIES = `citation_options compound_custom disable_tool_validation documents exclude_domains
  frequency_penalty function_call functions include_domains include_reasoning logit_bias logprobs
  max_completion_tokens max_tokens messages metadata model n parallel_tool_calls presence_penalty reasoning_effort
  reasoning_format response_format search_settings seed service_tier stop store stream stream_options temperature
  tool_choice tools top_logprobs top_p user`.split(/\s+/)
const MESSAGE_PROPERTIES = 'content function_call name reasoning role tool_call_id tool_calls'.split(' ')

// reasoning_content and cache_control among them: github.com/janhq/jan/issues/8136,
// github.com/ServiceStack/llms/issues/17
function* findMessageFaults({ body, prompt }) {
  for (const [n, message] of body.messages.entries()) {
    const { parts } = prompt.messages[n]
    const unknown = Object.keys(message).filter((name) => !MESSAGE_PROPERTIES.includes(name))
    if (parts.some(({ mark }) => mark)) unknown.push('cache_control')
    for (const name of unknown) {
      yield {
        message: `'messages.${n}' : for 'role:${message.role}' the following must be satisfied[('messages.${n}' : property '${name}' is unsupported)]`,
      }
    }
    if (ofType('picture', parts).length > 0) yield { message: `messages[${n}].content must be a string` }
  }
}

export const groq = {
  path: '/openai/v1',
  wires: ['chat'],
  models: MODELS,
  pages: {
    '/models': () => ({
      object: 'list',
      data: Object.entries(MODELS).map(([id, { window, maxOutput }]) => ({
        id,
        object: 'model',
        created: 1,
        owned_by: 'OpenAI',
        active: true,
        context_window: window,
        max_completion_tokens: maxOutput,
      })),
    }),
  },

  findKeyFault: (headers) =>
    !hasBearer(headers) && { status: 401, message: 'Invalid API Key', code: 'invalid_api_key' },
  unknownModel: (id) => ({
    message: `The model \`${id}\` does not exist or you do not have access to it.`,
    code: 'model_not_found',
  }),

  *findFaults(exchange) {
    const { body, model, prompt, size } = exchange
    // github.com/fanenr/chatbot/issues/21
    for (const name of Object.keys(body).filter((name) => !PROPERTIES.includes(name))) {
      yield { message: `property '${name}' is unsupported` }
    }
    yield* findMessageFaults(exchange)
    if (!['low', 'medium', 'high'].includes(body.reasoning_effort ?? 'medium')) {
      yield { message: '`reasoning_effort` must be one of `low`, `medium`, or `high`' }
    }
    if (prompt.maxTokens > model.maxOutput) {
      yield { message: `\`max_completion_tokens\` must be less than or equal to \`${model.maxOutput}\`` }
    }
    if (size > model.window) {
      yield {
        message: 'Please reduce the length of the messages or completion.',
        code: 'context_length_exceeded',
      }
    }
  },

  errorBody({ status, message, code }) {
    if (status === 429) return { error: { message, type: 'tokens', code: 'rate_limit_exceeded' } }
    return {
      error: { message, type: status >= 500 ? 'internal_server_error' : 'invalid_request_error', code },
    }
  },

  // Usage and failures come in x_groq: the chunk type of github.com/groq/groq-typescript
  chat: {
    reasoning: ({ answer, body }) =>
      answer.reasoning && body.include_reasoning !== false && { reasoning: answer.reasoning },
    streamCalls: streamWholeCalls,
    usage: ({ tokens }) => ({
      ...countPlainly(tokens),
      ...(tokens.cached > 0 && { prompt_tokens_details: { cached_tokens: tokens.cached } }),
      completion_tokens_details: { reasoning_tokens: tokens.thinking },
    }),
    lastChunks: (finish, exchange) =>
      HABITS.lastChunks({ ...finish, x_groq: { id: newId('req_'), usage: exchange.usage } }, exchange),
    failure: () => ({ choices: [], x_groq: { error: 'over_capacity' } }),
  },
}

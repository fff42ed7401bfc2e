import { listItems } from './formats/responses.ts'
import { hasBearer } from './key.ts'
import { findUnpaired, ofType, partsOf } from './prompt.ts'
import { automaticCache, MINUTE } from './prompt-cache.ts'

// Minimum, billed writes and lifetime from 5.6 on: github.com/OpenRouterTeam/docs, prompt-caching.mdx
const cache = automaticCache({ minimum: 1024, lifetimeMs: 5 * MINUTE })

const MODELS = {
  'gpt-5.4': {
    prices: { input: 2.5, cached: 0.25, output: 15 },
    long: { above: 272_000, prices: { input: 5, cached: 0.5, output: 22.5 } },
    window: 1_050_000,
    maxOutput: 128_000,
    defaultEffort: 'none',
    cache,
  },
  'gpt-5.3-codex': {
    prices: { input: 1.75, cached: 0.175, output: 14 },
    window: 400_000,
    maxOutput: 128_000,
    isResponsesOnly: true,
    cache,
  },
  'gpt-6-sol': {
    prices: { input: 2, cached: 0.2, written: 2.5, output: 10 },
    long: { above: 272_000, prices: { input: 4, cached: 0.4, written: 5, output: 15 } },
    window: 1_050_000,
    maxOutput: 128_000,
    defaultEffort: 'medium',
    cache: automaticCache({ minimum: 1024, lifetimeMs: 30 * MINUTE, billsWrites: true }),
  },
}

// The request types of github.com/openai/openai-node
const SHARED_PARAMETERS = `metadata model moderation parallel_tool_calls prompt_cache_key prompt_cache_options
  prompt_cache_retention safety_identifier service_tier store stream stream_options temperature tool_choice tools
  top_logprobs top_p user`
const PARAMETERS = {
  chat: `${SHARED_PARAMETERS} audio frequency_penalty function_call functions logit_bias logprobs
    max_completion_tokens max_tokens messages modalities n prediction presence_penalty reasoning_effort
    response_format seed stop verbosity web_search_options`.split(/\s+/),
  responses: `${SHARED_PARAMETERS} background client_metadata context_management conversation include input
    instructions max_output_tokens max_tool_calls previous_response_id prompt reasoning text
    truncation`.split(/\s+/),
}

function* findChatFaults({ body, model, prompt }) {
  if (model.isResponsesOnly) {
    const message =
      'This model is not supported in the v1/chat/completions endpoint. Use the v1/responses endpoint instead.'
    yield { status: 404, message, param: 'model' }
  }
  if (body.max_tokens != null) {
    const message =
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    yield { message, param: 'max_tokens', code: 'unsupported_parameter' }
  }
  if (prompt.maxTokens > model.maxOutput) {
    const message = `max_tokens is too large: ${prompt.maxTokens}. This model supports at most ${model.maxOutput} completion tokens.`
    yield { message, param: 'max_tokens', code: 'invalid_value' }
  }
  // github.com/openai/openai-openapi/issues/541, github.com/BerriAI/litellm/pull/34569
  if (prompt.tools.length > 0 && (body.reasoning_effort ?? model.defaultEffort) !== 'none') {
    const message = `Function tools with reasoning_effort are not supported for ${body.model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`
    yield { message, param: 'reasoning_effort' }
  }
  if (body.stream_options && !body.stream) {
    yield {
      message: "The 'stream_options' parameter is only allowed when 'stream' is enabled.",
      param: 'stream_options',
    }
  }
  const unpaired = findUnpaired(prompt)
  if (unpaired) {
    const message =
      'call' in unpaired
        ? `An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: ${unpaired.call}`
        : "Invalid parameter: messages with role 'tool' must be a response to a preceeding message with 'tool_calls'."
    yield { message, param: 'messages' }
  }
}

function* findResponsesFaults({ body, prompt, issued }) {
  // github.com/vectorize-io/hindsight/issues/58
  if (prompt.maxTokens !== null && prompt.maxTokens < 16) {
    const message = `Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16, but got ${prompt.maxTokens} instead.`
    yield { message, param: 'max_output_tokens', code: 'integer_below_min_value' }
  }
  for (const { type, id, encrypted_content: seal } of listItems(body)) {
    // github.com/can1357/oh-my-pi/issues/41
    const needsStore = type === 'item_reference' || (type === 'reasoning' && !seal)
    if (needsStore && (body.store === false || !issued.items.has(id))) {
      const message = `Item with id '${id}' not found. Items are not persisted when \`store\` is set to false. Try again with \`store\` set to true, or remove this item from your input.`
      yield { status: 404, message, param: 'input' }
    }
    // github.com/openai/codex/issues/8145
    if (seal && !issued.seals.has(seal)) {
      const message = `The encrypted content ${seal.slice(0, 4)}...${seal.slice(-4)} could not be verified.`
      yield { message, code: 'invalid_encrypted_content' }
    }
  }
  // Unlike in chat, an output need not come right after its call.
  // github.com/continuedev/continue/issues/10092
  const calls = ofType('call', partsOf(prompt)).map(({ id }) => id)
  const outputs = prompt.messages.filter(({ role }) => role === 'tool').map(({ answers }) => answers)
  for (const id of outputs.filter((id) => !calls.includes(id))) {
    yield { message: `No tool call found for function call output with call_id ${id}.`, param: 'input' }
  }
  for (const id of calls.filter((id) => !outputs.includes(id))) {
    yield { message: `No tool output found for function call ${id}.`, param: 'input' }
  }
}

export const openai = {
  path: '/v1',
  wires: ['chat', 'responses'],
  models: MODELS,
  pages: {
    '/models': () => ({
      object: 'list',
      data: Object.keys(MODELS).map((id) => ({ id, object: 'model', created: 1, owned_by: 'system' })),
    }),
  },

  findKeyFault: (headers) =>
    !hasBearer(headers) && { status: 401, message: 'Incorrect API key provided.', code: 'invalid_api_key' },
  unknownModel: (id) => ({
    message: `The model \`${id}\` does not exist or you do not have access to it.`,
    code: 'model_not_found',
  }),

  *findFaults(exchange) {
    const { wire, body, model, size } = exchange
    for (const param of Object.keys(body).filter((name) => !PARAMETERS[wire].includes(name))) {
      yield { message: `Unknown parameter: '${param}'.`, param, code: 'unknown_parameter' }
    }
    yield* wire === 'chat' ? findChatFaults(exchange) : findResponsesFaults(exchange)
    if (size > model.window) {
      const message =
        'Your input exceeds the context window of this model. Please adjust your input and try again.'
      yield { message, code: 'context_length_exceeded' }
    }
  },

  errorBody({ status, message, param = null, code = null }) {
    if (status === 429) return { error: { message, type: 'requests', param, code: 'rate_limit_exceeded' } }
    return { error: { message, type: status >= 500 ? 'server_error' : 'invalid_request_error', param, code } }
  },
}

import { newId } from './answer.ts'
import { findClaudeFaults, findMarkFaults, HAIKU, SONNET } from './claude.ts'
import { countPlainly } from './formats/chat.ts'
import { hasApiKey, hasBearer } from './key.ts'
import { listContent } from './prompt.ts'

const haiku = { ...HAIKU, served: 'claude-haiku-4-5-20251001' }

const LISTED = [
  ['claude-sonnet-4-6', 'Claude Sonnet 4.6', '2026-02-17T00:00:00Z', SONNET],
  [haiku.served, 'Claude Haiku 4.5', '2025-10-15T00:00:00Z', haiku],
].map(([id, display_name, created_at, { window, maxOutput }]) => ({
  type: 'model',
  id,
  display_name,
  created_at,
  max_input_tokens: window,
  max_tokens: maxOutput,
}))

// The request and error types of github.com/anthropics/anthropic-sdk-typescript
const FIELDS =
  `cache_control container diagnostics inference_geo max_tokens messages metadata model output_config
  service_tier speed stop_sequences stream system temperature thinking tool_choice tools top_k top_p`.split(
    /\s+/,
  )
const BETA_FIELDS = ['compaction', 'context_management', 'fallbacks', 'mcp_servers', 'output_format']
const ERROR_TYPES = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
  529: 'overloaded_error',
}

function listModels(_, query) {
  const from = LISTED.findIndex(({ id }) => id === query.get('after_id')) + 1
  const to = from + Number(query.get('limit') ?? 20)
  const data = LISTED.slice(from, to)
  return {
    data,
    has_more: to < LISTED.length,
    first_id: data[0]?.id ?? null,
    last_id: data.at(-1)?.id ?? null,
  }
}

function* findFieldFaults({ headers, body }) {
  const known = headers['anthropic-beta'] ? [...FIELDS, ...BETA_FIELDS] : FIELDS
  for (const name of Object.keys(body).filter((name) => !known.includes(name))) {
    yield `${name}: Extra inputs are not permitted`
  }
  if (!Number.isInteger(body.max_tokens)) yield 'max_tokens: Field required'
  if (body.messages.length === 0) yield 'messages: at least one message is required'
  if (body.thinking?.type !== 'enabled') return
  if (!(body.thinking.budget_tokens >= 1024)) {
    yield 'thinking.enabled.budget_tokens: Input should be greater than or equal to 1024'
  }
  if (body.thinking.budget_tokens >= body.max_tokens) {
    yield '`max_tokens` must be greater than `thinking.budget_tokens`.'
  }
}

function* findContentFaults({ body, issued }) {
  if (listContent(body.system || []).some(({ text }) => !text))
    yield 'system: text content blocks must be non-empty'
  for (const [n, { role, content }] of body.messages.entries()) {
    if (!content?.length && !(role === 'assistant' && n === body.messages.length - 1)) {
      yield `messages.${n}: all messages must have non-empty content except for the optional final assistant message`
    }
    for (const [at, block] of listContent(content || []).entries()) {
      const place = `messages.${n}.content.${at}`
      if (block.type === 'text' && !block.text) yield 'messages: text content blocks must be non-empty'
      if (block.type === 'text' && !block.text.trim()) {
        yield 'messages: text content blocks must contain non-whitespace text'
      }
      if (block.type === 'tool_use' && !/^[a-zA-Z0-9_-]+$/.test(block.id ?? '')) {
        yield `${place}.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'`
      }
      // A changed text fails as a foreign signature does.
      // github.com/anthropics/anthropic-sdk-python/issues/1598
      if (block.type === 'thinking' && (issued.seals.get(block.signature) ?? null) !== block.thinking) {
        yield `${place}: Invalid \`signature\` in \`thinking\` block`
      }
      if (block.type === 'redacted_thinking')
        yield `${place}: Invalid \`data\` in \`redacted_thinking\` block`
    }
  }
}

/**
 * Its chat completions are a layer for trying Claude out. They cache nothing, show no thinking and ignore
 * what they do not know: platform.claude.com/docs/en/cli-sdks-libraries/libraries/openai-sdk
 */
export const anthropic = {
  path: '/v1',
  wires: ['messages', 'chat'],
  models: { 'claude-sonnet-4-6': SONNET, 'claude-haiku-4-5': haiku, [haiku.served]: haiku },
  pages: { '/models': listModels },
  uncachedWire: 'chat',

  findKeyFault(headers, wire) {
    // Its own client sends the key as a bearer: github.com/anthropics/anthropic-sdk-typescript
    if (!hasApiKey(headers) && !hasBearer(headers)) return { status: 401, message: 'invalid x-api-key' }
    return (
      wire !== 'chat' && !headers['anthropic-version'] && { message: 'anthropic-version: header is required' }
    )
  },
  unknownModel: (id) => ({ message: `model: ${id}` }),

  *findFaults(exchange) {
    const checks =
      exchange.wire === 'chat'
        ? [findClaudeFaults]
        : [findFieldFaults, findContentFaults, findClaudeFaults, findMarkFaults]
    for (const check of checks) for (const message of check(exchange)) yield { message }
  },

  errorBody({ status, message }, wire) {
    const type = ERROR_TYPES[status] ?? (status >= 500 ? 'api_error' : 'invalid_request_error')
    if (wire === 'chat') return { error: { code: type, message, type, param: null } }
    return { type: 'error', error: { type, message }, request_id: newId('req_') }
  },

  thinks: ({ body }) => Boolean(body.thinking) && body.thinking.type !== 'disabled',
  chat: { usage: ({ tokens }) => countPlainly(tokens) },
}

import type { WireName } from '../contracts/wires.ts'

/** How one provider departs from a format. */
export interface Dialect {
  /** A request counts against the limit on tokens with its whole `max_tokens`, whatever it then uses. */
  countsMaxTokens?: boolean
  /** The header by which it keeps a conversation on one machine, and so on one cache. */
  sessionHeader?: string
  /** It does so by `prompt_cache_key`. */
  takesCacheKey?: boolean
  /** It takes a Messages request's key in `x-api-key` alone. */
  refusesBearer?: boolean
  /** It cuts a prompt that is too long for its window, and says nothing. */
  cutsPrompts?: boolean
  /** It may finish, and bill, a stream whose connection has gone: openrouter.ai/docs/api/reference/streaming */
  writesOn?: boolean
  /** The most that one picture is billed as, where that is unusually much. */
  pictureTokens?: number

  // The rest concerns chat completions, which every provider speaks in a way of its own.
  /** Its newer models refuse `max_tokens`. */
  outputLimitField?: 'max_completion_tokens'
  /** Fields of a request that it refuses, and fields that it needs unless the caller has set them. */
  refuses?: readonly string[]
  adds?: Record<string, unknown>
  /** Fields of a message, of its parts and of its tool calls that it refuses. */
  refusesInTurns?: readonly string[]
  /** Where an earlier turn's reasoning goes. */
  reasoningField?: 'reasoning' | 'reasoning_content'
  /** It caches only what is marked: the request as a whole, or parts of its messages. */
  cacheMark?: 'request' | 'parts'
  /** Where it wants Gemini's signature on each step that calls a tool. */
  signatureField?: 'extra_content' | 'reasoning_details'
  /** It refuses tools unless `reasoning_effort` is `none`. */
  refusesEffortWithTools?: boolean
  /** It signs reasoning in `reasoning_details`, which only OpenRouter's SDK sends back. */
  needsOpenRouterSdk?: boolean
}

/** `wires` are in order of preference. */
type Manner = Dialect & { wires?: readonly WireName[] }

export interface Preset extends Manner {
  baseUrl?: string
  apiKeyEnv?: string
  /** The provider's own ids for models that are known by another name. */
  ids?: Record<string, string>
  /** What differs for the models whose ids match. Every match applies, in order. */
  models?: readonly [RegExp, Manner][]
}

/** What OpenRouter adds to chat completions. A conversation that began there brings it to other lanes. */
const ROUTER_FIELDS = ['usage', 'reasoning', 'cache_control']
const ROUTER_TURN_FIELDS = ['reasoning_details', 'annotations']
/** OpenCode sets this for some models, and a conversation brings it to lanes that do not know it. */
const WITH_TOP_K = [...ROUTER_FIELDS, 'top_k']
const REASONING = ['reasoning', 'reasoning_content']

/** A provider that takes nothing of OpenRouter's, Anthropic's or Google's. */
const PLAIN = {
  refuses: ROUTER_FIELDS,
  refusesInTurns: [...ROUTER_TURN_FIELDS, 'cache_control', 'extra_content'],
  reasoningField: 'reasoning_content',
} satisfies Dialect

/** For OpenCode's requests to a server of which nothing is known. Other callers' are sent there as they are. */
export const UNKNOWN_SERVER: Dialect = { ...PLAIN, refusesInTurns: ROUTER_TURN_FIELDS }

const OPENAI = {
  ...PLAIN,
  wires: ['responses', 'chat'],
  refuses: WITH_TOP_K,
  refusesInTurns: [...PLAIN.refusesInTurns, ...REASONING],
  countsMaxTokens: true,
  outputLimitField: 'max_completion_tokens',
  takesCacheKey: true,
  models: [
    // github.com/openai/openai-openapi/issues/541
    [/^gpt-(5\.([4-9]|\d\d)|[6-9])/, { refusesEffortWithTools: true }],
    [/^(gpt-|o\d).*-(codex|pro)\b/, { wires: ['responses'] }],
    [/^gpt-4o-mini/, { pictureTokens: 50_000 }],
  ],
} satisfies Preset

/** github.com/janhq/jan/issues/8136, github.com/rikkahub/rikkahub/issues/1137 */
const FAST_SERVER = {
  ...PLAIN,
  refuses: [...WITH_TOP_K, 'prompt_cache_key'],
  reasoningField: 'reasoning',
  countsMaxTokens: true,
  writesOn: true,
} satisfies Dialect

/** openrouter.ai/docs/guides/best-practices/prompt-caching, and reasoning-tokens beside it */
const ROUTER = {
  refusesInTurns: ['extra_content'],
  needsOpenRouterSdk: true,
  writesOn: true,
  models: [
    [/claude/, { cacheMark: 'request' }],
    [/^qwen\/.*-(plus|max|flash)\b/, { cacheMark: 'parts' }],
    [/gemini-([3-9]|\d\d)/, { signatureField: 'reasoning_details' }],
  ],
} satisfies Preset

export const PRESETS: Record<string, Preset> = {
  openrouter: {
    ...ROUTER,
    baseUrl: 'https://openrouter.ai/api/v1',
    apiKeyEnv: 'OPENROUTER_API_KEY',
    sessionHeader: 'x-session-id',
  },
  openai: { ...OPENAI, baseUrl: 'https://api.openai.com/v1', apiKeyEnv: 'OPENAI_API_KEY' },
  // Its chat completions are a compatibility layer with no cache.
  anthropic: {
    ...PLAIN,
    baseUrl: 'https://api.anthropic.com/v1',
    apiKeyEnv: 'ANTHROPIC_API_KEY',
    wires: ['messages', 'chat'],
    refusesBearer: true,
  },
  groq: { ...FAST_SERVER, baseUrl: 'https://api.groq.com/openai/v1', apiKeyEnv: 'GROQ_API_KEY' },
  cerebras: { ...FAST_SERVER, baseUrl: 'https://api.cerebras.ai/v1', apiKeyEnv: 'CEREBRAS_API_KEY' },
  venice: {
    ...PLAIN,
    baseUrl: 'https://api.venice.ai/api/v1',
    apiKeyEnv: 'VENICE_API_KEY',
    ids: { 'stealth/ox-alpha': 'stealth-ox-alpha' },
    takesCacheKey: true,
    // It would put a system prompt of its own before the harness's.
    adds: { venice_parameters: { include_venice_system_prompt: false } },
  },
  nous: { ...ROUTER, baseUrl: 'https://inference-api.nousresearch.com/v1', apiKeyEnv: 'NOUS_API_KEY' },
  zai: {
    ...PLAIN,
    baseUrl: 'https://api.z.ai/api/paas/v4',
    apiKeyEnv: 'ZAI_API_KEY',
    // It would drop the reasoning of earlier steps, and the cache with it.
    adds: { thinking: { type: 'enabled', clear_thinking: false } },
  },
  zen: {
    ...PLAIN,
    baseUrl: 'https://opencode.ai/zen/v1',
    apiKeyEnv: 'OPENCODE_API_KEY',
    ids: { 'stealth/ox-alpha': 'x-preview-f-free' },
    // github.com/tingly-dev/tingly-box/pull/1715
    sessionHeader: 'x-opencode-session',
    refusesBearer: true,
    models: [
      [/^claude|^qwen.*-(plus|flash)/, { wires: ['messages', 'chat'] }],
      [/^(gpt|grok|muse)-/, { wires: ['responses', 'chat'], takesCacheKey: true }],
    ],
  },
  vercel: {
    baseUrl: 'https://ai-gateway.vercel.sh/v1',
    apiKeyEnv: 'AI_GATEWAY_API_KEY',
    refuses: ['usage', 'cache_control'],
    refusesInTurns: ['extra_content'],
    needsOpenRouterSdk: true,
    writesOn: true,
    adds: { providerOptions: { gateway: { caching: 'auto' } } },
  },
  // Its address holds the name of the user's resource.
  azure: {
    ...OPENAI,
    apiKeyEnv: 'AZURE_OPENAI_API_KEY',
    models: [...OPENAI.models, [/deepseek|kimi/i, { wires: ['chat'], takesCacheKey: false }]],
  },
  // ai.google.dev/gemini-api/docs/thought-signatures
  gemini: {
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    apiKeyEnv: 'GEMINI_API_KEY',
    refuses: [...WITH_TOP_K, 'prompt_cache_key', 'store'],
    refusesInTurns: [...ROUTER_TURN_FIELDS, 'cache_control', ...REASONING],
    signatureField: 'extra_content',
    writesOn: true,
  },
  // github.com/ollama/ollama/blob/main/docs/context-length.mdx
  ollama: { ...PLAIN, baseUrl: 'http://localhost:11434/v1', reasoningField: 'reasoning', cutsPrompts: true },
  vllm: { ...PLAIN, baseUrl: 'http://localhost:8000/v1' },
  llamacpp: { ...PLAIN, baseUrl: 'http://localhost:8080/v1' },
  lmstudio: { ...PLAIN, baseUrl: 'http://localhost:1234/v1', cutsPrompts: true },
}

/** The preset that a lane names, or else the hosted one whose address it has. */
export function providerOf({ preset, baseUrl }: { preset?: string; baseUrl?: string }): string | undefined {
  const address = baseUrl?.replace(/\/+$/, '')
  const isAt = ({ apiKeyEnv, baseUrl }: Preset) => apiKeyEnv && address && baseUrl === address
  return preset ?? Object.entries(PRESETS).find(([, each]) => isAt(each))?.[0]
}

/** The formats and the dialect in which a provider serves the model of this id. */
export function mannerOf(provider: string, id: string): Manner {
  const { baseUrl, apiKeyEnv, ids, models = [], ...usual } = PRESETS[provider] ?? {}
  return Object.assign(usual, ...models.flatMap(([pattern, manner]) => (pattern.test(id) ? [manner] : [])))
}

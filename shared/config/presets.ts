export interface Preset {
  baseUrl?: string
  apiKeyEnv?: string
  /** A request counts against the limit on tokens with its whole `max_tokens`, whatever it then uses. */
  countsMaxTokens?: boolean
  /** The provider's newer models refuse `max_tokens`. */
  outputLimitField?: 'max_completion_tokens'
  /** The provider's own ids for models that are known by another name. */
  ids?: Record<string, string>
}

export const PRESETS = {
  openrouter: { baseUrl: 'https://openrouter.ai/api/v1', apiKeyEnv: 'OPENROUTER_API_KEY' },
  openai: {
    baseUrl: 'https://api.openai.com/v1',
    apiKeyEnv: 'OPENAI_API_KEY',
    countsMaxTokens: true,
    outputLimitField: 'max_completion_tokens',
  },
  anthropic: { baseUrl: 'https://api.anthropic.com/v1', apiKeyEnv: 'ANTHROPIC_API_KEY' },
  groq: { baseUrl: 'https://api.groq.com/openai/v1', apiKeyEnv: 'GROQ_API_KEY', countsMaxTokens: true },
  cerebras: { baseUrl: 'https://api.cerebras.ai/v1', apiKeyEnv: 'CEREBRAS_API_KEY', countsMaxTokens: true },
  venice: {
    baseUrl: 'https://api.venice.ai/api/v1',
    apiKeyEnv: 'VENICE_API_KEY',
    ids: { 'stealth/ox-alpha': 'stealth-ox-alpha' },
  },
  nous: { baseUrl: 'https://inference-api.nousresearch.com/v1', apiKeyEnv: 'NOUS_API_KEY' },
  zai: { baseUrl: 'https://api.z.ai/api/paas/v4', apiKeyEnv: 'ZAI_API_KEY' },
  zen: {
    baseUrl: 'https://opencode.ai/zen/v1',
    apiKeyEnv: 'OPENCODE_API_KEY',
    ids: { 'stealth/ox-alpha': 'x-preview-f-free' },
  },
  vercel: { baseUrl: 'https://ai-gateway.vercel.sh/v1', apiKeyEnv: 'AI_GATEWAY_API_KEY' },
  // Its address holds the name of the user's resource.
  azure: {
    apiKeyEnv: 'AZURE_OPENAI_API_KEY',
    countsMaxTokens: true,
    outputLimitField: 'max_completion_tokens',
  },
  gemini: { baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai', apiKeyEnv: 'GEMINI_API_KEY' },
  ollama: { baseUrl: 'http://localhost:11434/v1' },
  vllm: { baseUrl: 'http://localhost:8000/v1' },
  llamacpp: { baseUrl: 'http://localhost:8080/v1' },
  lmstudio: { baseUrl: 'http://localhost:1234/v1' },
} satisfies Record<string, Preset>

export const KEYED_PRESETS = Object.entries<Preset>(PRESETS).flatMap(([name, { apiKeyEnv }]) =>
  apiKeyEnv ? name : [],
)

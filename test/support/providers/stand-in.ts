import { anthropic } from './anthropic.ts'
import { compatible } from './compatible.ts'
import { gemini } from './gemini.ts'
import { groq } from './groq.ts'
import { openai } from './openai.ts'
import { openrouter } from './openrouter.ts'
import { serve } from './serve.ts'

export { PROVIDER_KEY } from './key.ts'

const PROVIDERS = { openai, anthropic, gemini, groq, openrouter, compatible }

/**
 * Starts a stand-in for a model provider. It refuses what the real one refuses and lists that in `faults`,
 * shows its habits, keeps a prompt cache by the clock `now`, and adds up `billUsd`. `limit` is a `rateLimit`
 * to enforce.
 *
 * `script` gets each accepted request, which is also kept in `requests`, and gives the reply:
 * - `text`, `calls: [[tool, input, namespace]]`, `reasoning` and `thinkingTokens` are what the model makes.
 * - `end` is "length", "filtered" or "refused".
 * - `status` refuses, with a `message` in the provider's shape of error, or with a `body` of its own.
 * - `headers` are added, and `events` are streamed just as they are.
 * - `usage` replaces fields, and the bill follows its counts of tokens. With null, none is sent.
 * - `before` is what happens between a stream's content and its end: a promise, "break" or "error".
 */
export const startStandIn = (kind, script = undefined) => serve(PROVIDERS[kind], script)

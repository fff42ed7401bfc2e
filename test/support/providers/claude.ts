import { findUnpaired } from './prompt.ts'
import { markedCache, markedParts } from './prompt-cache.ts'

// Claude is the same whether Anthropic or OpenRouter serves it.
// The caches' minimums and prices: github.com/OpenRouterTeam/docs, prompt-caching.mdx

export const SONNET = {
  prices: { input: 3, cached: 0.3, written: 3.75, writtenForHour: 6, output: 15 },
  window: 1_000_000,
  maxOutput: 128_000,
  cache: markedCache({ minimum: 1024 }),
}

export const HAIKU = {
  prices: { input: 1, cached: 0.1, written: 1.25, writtenForHour: 2, output: 5 },
  window: 200_000,
  maxOutput: 64_000,
  cache: markedCache({ minimum: 4096 }),
}

export function* findClaudeFaults({ body, model, prompt, size }) {
  if (prompt.maxTokens > model.maxOutput) {
    yield `max_tokens: ${prompt.maxTokens} > ${model.maxOutput}, which is the maximum allowed number of output tokens for ${body.model}`
  }
  if (size > model.window) yield `prompt is too long: ${size} tokens > ${model.window} maximum`
  const unpaired = findUnpaired(prompt)
  if (unpaired) {
    yield 'call' in unpaired
      ? `messages: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${unpaired.call}.`
      : `messages: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${unpaired.result}.`
  }
}

/** platform.claude.com/docs/en/build-with-claude/prompt-caching */
export function* findMarkFaults({ body, prompt }) {
  const lifetimes = markedParts(prompt, body.cache_control).flatMap(({ mark }) =>
    mark ? (mark.ttl ?? '5m') : [],
  )
  if (lifetimes.length > 4) {
    yield `A maximum of 4 blocks with cache_control may be provided. Found ${lifetimes.length}.`
  }
  if (lifetimes.join().includes('5m,1h')) {
    yield "a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block."
  }
}

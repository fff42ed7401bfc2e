import { z } from 'zod'
import type { Tokens } from '../../shared/contracts/receipts.ts'

const tokenCount = z.int32().min(0)

/** Only what the gateway acts on is checked. The rest is the provider's business, and passes through. */
export const completionRequest = z.looseObject({
  model: z.string().max(200),
  messages: z.array(z.any()).min(1),
  stream: z.boolean().nullish(),
  stream_options: z.looseObject({ include_usage: z.boolean().nullish() }).nullish(),
  max_tokens: z.int().min(1).nullish(),
  max_completion_tokens: z.int().min(1).nullish(),
  n: z.int().min(1).max(128).nullish(),
})
export type CompletionRequest = z.infer<typeof completionRequest>

export const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.nullish().catch(undefined)

const dollars = z.number().min(0).max(10_000)

const usage = z.object({
  prompt_tokens: tokenCount,
  completion_tokens: tokenCount,
  prompt_tokens_details: lenient(z.object({ cached_tokens: lenient(tokenCount) })),
  completion_tokens_details: lenient(z.object({ reasoning_tokens: lenient(tokenCount) })),
  /** OpenRouter's own bill, in dollars. */
  cost: lenient(dollars),
})
export type ProviderUsage = z.infer<typeof usage>

const text = lenient(z.string())
const words = lenient(
  z.object({
    content: text,
    reasoning: text,
    reasoning_content: text,
    tool_calls: lenient(z.array(z.unknown())),
  }),
)

/** A whole reply, or one chunk of a stream. */
export const replyPart = z.object({
  model: lenient(z.string().max(200)),
  usage: lenient(usage),
  error: z.unknown().optional(),
  x_groq: lenient(z.object({ usage: lenient(usage), error: z.unknown().optional() })),
  /** Zen's own bill, in a chunk of its own. */
  cost: lenient(z.string().min(1).transform(Number).pipe(dollars)),
  choices: lenient(z.array(z.object({ delta: words, message: words, finish_reason: lenient(z.string()) }))),
})
export type ReplyPart = z.infer<typeof replyPart>

export const tokensOf = (given: ProviderUsage): Tokens => ({
  inputTokens: given.prompt_tokens,
  cachedInputTokens: Math.min(given.prompt_tokens, given.prompt_tokens_details?.cached_tokens ?? 0),
  outputTokens: given.completion_tokens,
  reasoningTokens: given.completion_tokens_details?.reasoning_tokens ?? 0,
})

export const carriesError = ({ error, x_groq, choices }: ReplyPart): boolean =>
  Boolean(error || x_groq?.error || choices?.some((choice) => choice.finish_reason === 'error'))

const blankTurn = z.object({
  role: z.literal('assistant'),
  content: z.union([z.literal(''), z.tuple([])]).nullish(),
  tool_calls: z.tuple([]).nullish(),
  function_call: z.null().optional(),
})

/** A stream that broke leaves one in OpenCode's conversation, and strict providers refuse it. */
export const isBlankTurn = (message: { role?: unknown } | null): boolean =>
  message?.role === 'assistant' && blankTurn.safeParse(message).success

import { z } from 'zod'
import { parse, parseJson } from '../../../shared/contracts/parse.ts'
import { openAiError } from '../../http/problems.ts'
import { BILL_IN_USAGE, billApart, billOf } from './bill.ts'
import { inDialect, numberCalls } from './chat-dialect.ts'
import {
  isJson,
  type Json,
  jsonObject,
  lenient,
  modelName,
  objectsIn,
  outputLimit,
  someCount,
  someText,
  toEvent,
  tokenCount,
} from './json.ts'
import type { Act, Chunk, ModelRequest, Stop, Usage, Wire } from './wire.ts'

const request = z.looseObject({
  model: modelName,
  messages: z.array(jsonObject).min(1),
  stream: z.boolean().nullish(),
  stream_options: z.looseObject({ include_usage: z.boolean().nullish() }).nullish(),
  max_tokens: outputLimit.nullish(),
  max_completion_tokens: outputLimit.nullish(),
  n: z.int().min(1).max(128).nullish(),
})

const BILLED_APART =
  'models route provider preset plugins web_search_options service_tier audio prediction best_of'.split(' ')

const isEmpty = (value: unknown) => value == null || value === '' || (Array.isArray(value) && !value.length)

/** A stream that broke leaves one in OpenCode's conversation, and strict providers refuse it. */
const isBlank = ({ role, content, tool_calls, function_call }: Json) =>
  role === 'assistant' && [content, tool_calls, function_call].every(isEmpty)

function read(json: unknown): ModelRequest {
  const { messages, max_tokens, max_completion_tokens, ...rest } = parse(request, json, 'invalid_request')
  const hostedTool = objectsIn(rest.tools).find(
    ({ type = 'function' }) => !/^(function|custom)$/.test(`${type}`),
  )
  return {
    wire: chat,
    model: rest.model,
    stream: Boolean(rest.stream),
    maxOutputTokens: max_completion_tokens ?? max_tokens ?? undefined,
    replies: rest.n ?? 1,
    turns: messages,
    hasHiddenInput: false,
    billedApart: BILLED_APART.find((field) => rest[field] != null) ?? (hostedTool && `${hostedTool.type}`),
    wantsUsage: Boolean(rest.stream_options?.include_usage || (isJson(rest.usage) && rest.usage.include)),
    bodyFor(target, turns) {
      const asked = max_completion_tokens ? 'max_completion_tokens' : 'max_tokens'
      const fields = {
        ...rest,
        ...(rest.stream && { stream_options: { ...rest.stream_options, include_usage: true } }),
        model: target.model.id,
        [target.dialect?.outputLimitField ?? asked]: target.outputLimit,
      }
      const kept = turns.filter((turn) => !isBlank(turn))
      return inDialect(target, fields, kept)
    },
  }
}

function listActs({ role, content, tool_calls: calls }: Json): Act[] {
  if (role === 'tool') return [{ kind: 'result', text: JSON.stringify(content ?? '') }]
  if (role !== 'assistant') return [{ kind: 'user', text: '' }]
  return objectsIn(calls).map((call) => ({
    kind: 'call',
    text: JSON.stringify(call.function ?? call.custom),
  }))
}

const usage = z.object({
  prompt_tokens: tokenCount,
  completion_tokens: tokenCount,
  total_tokens: someCount,
  prompt_tokens_details: lenient(
    z.object({
      cached_tokens: someCount,
      cache_write_tokens: someCount,
      cache_creation_input_tokens: someCount,
    }),
  ),
  completion_tokens_details: lenient(z.object({ reasoning_tokens: someCount })),
  /** DeepSeek's name, Moonshot's, and LiteLLM's. */
  prompt_cache_hit_tokens: someCount,
  cached_tokens: someCount,
  cache_creation_input_tokens: someCount,
  ...BILL_IN_USAGE,
})

function toUsage(given: z.infer<typeof usage>): Usage {
  const { prompt_tokens: inputTokens, completion_tokens: shown, prompt_tokens_details: details } = given
  // Gemini's thinking shows only in the total.
  const outputTokens = Math.max(shown, (given.total_tokens ?? 0) - inputTokens)
  return {
    inputTokens,
    cachedInputTokens: details?.cached_tokens ?? given.prompt_cache_hit_tokens ?? given.cached_tokens ?? 0,
    cacheWriteTokens:
      details?.cache_write_tokens ??
      details?.cache_creation_input_tokens ??
      given.cache_creation_input_tokens ??
      0,
    outputTokens,
    reasoningTokens: given.completion_tokens_details?.reasoning_tokens || outputTokens - shown,
  }
}

/** Mistral's thinking models give a list of parts. */
const content = z.union([
  z.string(),
  z.array(z.object({ text: someText })).transform((parts) => parts.map(({ text }) => text ?? '').join('')),
])
const words = lenient(
  z.object({
    content: lenient(content),
    refusal: someText,
    reasoning: someText,
    reasoning_content: someText,
    tool_calls: lenient(z.array(z.unknown())),
    function_call: lenient(jsonObject),
  }),
)

/** A whole reply, or one event of a stream. */
const reply = z.object({
  model: lenient(modelName),
  usage: lenient(usage),
  cost: billApart,
  error: z.unknown().optional(),
  x_groq: lenient(z.object({ usage: lenient(usage), error: z.unknown().optional() })),
  choices: lenient(z.array(z.object({ delta: words, message: words, finish_reason: someText }))),
})

function toStop(reason: string): Stop {
  if (/length|max_tokens|abort|insufficient|context_window/i.test(reason)) return 'cut_off'
  if (/filter|sensitive|safety|recitation|prohibited|blocklist/i.test(reason)) return 'filtered'
  if (/malformed|unexpected_tool/i.test(reason)) return 'garbled'
  return reason === 'refusal' ? 'refused' : reason === 'tool_calls' ? 'tools' : 'done'
}

/** After a finish reason that it does not know, such as `eos`, OpenCode asks again without end. */
function withUsualReason(data: string, stop: Stop): string {
  const usual = { cut_off: 'length', filtered: 'content_filter', tools: 'tool_calls' }
  const reason = Object.entries(usual).find(([each]) => each === stop)?.[1] ?? 'stop'
  return JSON.stringify(JSON.parse(data), (key, value) => (key === 'finish_reason' && value ? reason : value))
}

/** It runs for every word of every reply, so it makes one object of one shape. */
function toChunk({ choices, model, usage, cost, error, x_groq }: z.infer<typeof reply>): Chunk {
  const given = usage ?? x_groq?.usage
  const chunk: Chunk = {
    event: '',
    text: undefined,
    thought: undefined,
    call: undefined,
    isRefusal: false,
    stop: undefined,
    model,
    usage: given ? toUsage(given) : undefined,
    costUsd: billOf(given) ?? cost ?? undefined,
    isError: Boolean(error || x_groq?.error),
  }
  for (const { delta, message, finish_reason: reason } of choices ?? []) {
    const { content, refusal, reasoning, reasoning_content, tool_calls, function_call } =
      delta ?? message ?? {}
    chunk.text ||= content || refusal
    chunk.thought ||= reasoning || reasoning_content
    chunk.isRefusal ||= Boolean(refusal)
    if (tool_calls?.length || function_call) chunk.call = JSON.stringify(tool_calls ?? function_call)
    if (reason) chunk.stop = toStop(reason)
    chunk.isError ||= reason === 'error' || reason === 'network_error'
  }
  return chunk
}

/** OpenAI's chat completions. */
export const chat: Wire = {
  name: 'chat',
  partTypes: { text: 'text', picture: 'image_url', files: ['file', 'video_url'] },
  read,
  listActs,

  compose: (model, { system, turns }) => ({
    model,
    stream: true,
    messages: system ? [{ role: 'system', content: system }, ...turns] : turns,
  }),

  openStream({ wantsUsage }, isOurs) {
    const renumber = numberCalls()
    return (data) => {
      if (data === '[DONE]') return { event: '', isLast: true }
      const json = parseJson(data)
      const parsed = reply.safeParse(json).data
      if (!parsed) return undefined
      const chunk = toChunk(parsed)
      // The gateway always asks for usage, but a client that did not may not expect an event with no choices.
      if (!parsed.choices?.length && !wantsUsage) return chunk
      const numbered = (chunk.call && renumber(json)) || data
      chunk.event = toEvent(isOurs && chunk.stop ? withUsualReason(numbered, chunk.stop) : numbered)
      return chunk
    }
  },

  readWhole(json) {
    const parsed = reply.safeParse(json).data
    const reading = parsed && toChunk(parsed)
    return reading?.isError || parsed?.choices?.length ? reading : undefined
  },

  streamEnd: toEvent('[DONE]'),
  errorBody: openAiError,

  errorEvent(error) {
    const { status } = error
    // A numeric code is what makes OpenCode try again. A clean end would make it loop.
    const body = { ...openAiError(error).error, status, ...(status === 502 && { code: status }) }
    return toEvent(JSON.stringify({ error: body }))
  },
}

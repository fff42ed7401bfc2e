import { z } from 'zod'
import { parse, parseJson } from '../../../shared/contracts/parse.ts'
import type { OxfleetError } from '../../../shared/errors/errors.ts'
import { BILL_IN_USAGE, billApart, billOf } from './bill.ts'
import { chooseEffort } from './effort.ts'
import {
  eventName,
  hasCacheMark,
  isJson,
  type Json,
  jsonObject,
  lenient,
  markForCache,
  modelName,
  objectsIn,
  outputLimit,
  someCount,
  someText,
  toEvent,
} from './json.ts'
import type { Act, ModelRequest, Reading, Stop, Target, Usage, Wire } from './wire.ts'

const request = z.looseObject({
  model: modelName,
  messages: z.array(jsonObject).min(1),
  stream: z.boolean().nullish(),
  max_tokens: outputLimit.nullish(),
  thinking: z.looseObject({ type: z.string(), budget_tokens: z.int().optional() }).nullish(),
  output_config: jsonObject.nullish(),
})
type Request = z.infer<typeof request>

const BILLED_APART =
  'mcp_servers container fallbacks compaction speed inference_geo models provider plugins'.split(' ')
const HOSTED_TOOL = /^(web_search|web_fetch|code_execution|advisor|openrouter)/
const LEAST_BUDGET = 1024
const BUDGETS: Record<string, number> = { minimal: LEAST_BUDGET, low: 2048, medium: 8192, high: 16_000 }

function read(json: unknown): ModelRequest {
  const asked = parse(request, json, 'invalid_request')
  const hostedTool = objectsIn(asked.tools).find(({ type }) => HOSTED_TOOL.test(`${type}`))
  return {
    wire: messages,
    model: asked.model,
    stream: Boolean(asked.stream),
    maxOutputTokens: asked.max_tokens ?? undefined,
    replies: 1,
    turns: asked.messages,
    hasHiddenInput: false,
    billedApart: BILLED_APART.find((field) => asked[field] != null) ?? (hostedTool && `${hostedTool.type}`),
    wantsUsage: true,
    bodyFor(target, given) {
      const turns = given.flatMap((turn) => cleanTurn(target, turn))
      // Nothing is cached without a mark.
      const needsMark =
        target.session &&
        !hasCacheMark([asked, ...objectsIn(asked.system), ...objectsIn(asked.tools), ...turns])
      return {
        ...asked,
        ...thinkingFor(target, asked),
        model: target.model.id,
        max_tokens: target.outputLimit,
        messages: needsMark ? [...turns.slice(0, -1), ...turns.slice(-1).map(markForCache)] : turns,
      }
    },
  }
}

/** Anthropic refuses blank text and empty turns, which a stream that broke leaves in a conversation. */
function cleanTurn({ takesSeal }: Target, turn: Json): Json[] {
  const { role, content } = turn
  if (role !== 'assistant') return [turn]
  if (!Array.isArray(content)) return typeof content === 'string' && !content.trim() ? [] : [turn]
  const blocks = objectsIn(content).filter(({ type, text, signature, data }) => {
    if (type === 'thinking' || type === 'redacted_thinking') return takesSeal(`${signature ?? data}`)
    return typeof text !== 'string' || text.trim() !== ''
  })
  if (blocks.length === 0) return []
  return [blocks.length === content.length ? turn : { ...turn, content: blocks }]
}

function thinkingFor(target: Target, { thinking, output_config: config }: Request): Json {
  const { model, isOurs, outputLimit } = target
  // A harness chooses its effort for one model, and the request may go to another.
  const { effort: chosen, ...others } = config ?? {}
  const effort = target.effort ?? (isOurs && typeof chosen === 'string' ? chosen : undefined)
  const withoutEffort = { output_config: Object.keys(others).length > 0 ? others : undefined }
  // The budget must stay under the output limit, which may just have been lowered.
  const onBudget = (wanted: number) => {
    const budget_tokens = wanted < outputLimit ? wanted : Math.floor(outputLimit / 2)
    return {
      thinking: budget_tokens < LEAST_BUDGET ? undefined : { ...thinking, type: 'enabled', budget_tokens },
    }
  }
  if (!effort || (!isOurs && (thinking || config?.effort))) {
    return thinking?.budget_tokens && thinking.budget_tokens >= outputLimit
      ? onBudget(thinking.budget_tokens)
      : {}
  }
  if (model.thinksOnBudget) return { ...withoutEffort, ...onBudget(BUDGETS[effort] ?? LEAST_BUDGET) }
  const level = chooseEffort({ ...target, effort: effort === 'minimal' ? 'low' : effort }, undefined)
  return level
    ? { thinking: { type: 'adaptive' }, output_config: { ...config, effort: level } }
    : withoutEffort
}

/** Claude Code adds these to results and between them, and some differ each time. */
const REMINDER = /(\\n)*<system-reminder>.*?<\/system-reminder>/g

function listActs({ role, content }: Json): Act[] {
  const blocks = Array.isArray(content) ? objectsIn(content) : [{ text: content }]
  return blocks.flatMap((block: Json): Act[] => {
    if (block.type === 'tool_use') return [{ kind: 'call', text: JSON.stringify([block.name, block.input]) }]
    if (block.type === 'tool_result')
      return [{ kind: 'result', text: JSON.stringify(block.content ?? '').replace(REMINDER, '') }]
    return role === 'user' && !`${block.text}`.startsWith('<system-reminder>')
      ? [{ kind: 'user', text: '' }]
      : []
  })
}

const usage = z.object({
  input_tokens: someCount,
  cache_read_input_tokens: someCount,
  cache_creation_input_tokens: someCount,
  cache_creation: lenient(z.object({ ephemeral_1h_input_tokens: someCount })),
  output_tokens: someCount,
  ...BILL_IN_USAGE,
})
type Counts = z.infer<typeof usage>

/** A stream has its counts at its start, at its end or both. Here `input_tokens` leaves out the cache's. */
function toUsage(...reports: (Counts | null | undefined)[]): Usage | undefined {
  const last = (pick: (counts: Counts) => number | null | undefined) =>
    reports.reduce((known, counts) => (counts && pick(counts)) || known, 0)
  const cachedInputTokens = last((counts) => counts.cache_read_input_tokens)
  const cacheWriteTokens = last((counts) => counts.cache_creation_input_tokens)
  const inputTokens = last((counts) => counts.input_tokens) + cachedInputTokens + cacheWriteTokens
  const outputTokens = reports.at(-1)?.output_tokens
  if (outputTokens == null || inputTokens === 0) return undefined
  const hourWriteTokens = last((counts) => counts.cache_creation?.ephemeral_1h_input_tokens)
  return {
    inputTokens,
    cachedInputTokens,
    cacheWriteTokens,
    hourWriteTokens,
    outputTokens,
    reasoningTokens: 0,
  }
}

/** A block of a reply, or what an event adds to one. */
const block = z.object({
  type: someText,
  text: someText,
  thinking: someText,
  input: z.unknown().optional(),
  partial_json: someText,
  stop_reason: someText,
})
const message = z.object({
  model: lenient(modelName),
  content: lenient(z.array(block)),
  stop_reason: someText,
  usage: lenient(usage),
  cost: billApart,
  error: z.unknown().optional(),
})
const event = message.extend({
  type: lenient(eventName),
  message: lenient(message),
  content_block: lenient(block),
  delta: lenient(block),
})

const STOPS: Record<string, Stop> = {
  max_tokens: 'cut_off',
  model_context_window_exceeded: 'cut_off',
  pause_turn: 'cut_off',
  refusal: 'refused',
}
const toStop = (reason: string | null | undefined) => (reason ? (STOPS[reason] ?? 'done') : undefined)

function readBlocks(blocks: z.infer<typeof block>[]): Reading {
  const calls = blocks.filter(({ type }) => type === 'tool_use' || type === 'input_json_delta')
  return {
    text: blocks.map(({ text }) => text ?? '').join(''),
    thought: blocks.map(({ thinking }) => thinking ?? '').join(''),
    call: calls.map(({ partial_json, input }) => partial_json ?? JSON.stringify(input ?? {})).join(''),
  }
}

const ERROR_TYPES: Record<number, string> = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  502: 'overloaded_error',
}

const errorBody = ({ status, code, message }: OxfleetError) => ({
  type: 'error',
  error: {
    type: ERROR_TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'api_error'),
    // Claude Code compacts its conversation only on these words.
    message: code === 'context_length_exceeded' ? `prompt is too long: ${message}` : message,
    code,
  },
})

/** Anthropic's Messages. */
export const messages: Wire = {
  name: 'messages',
  partTypes: { text: 'text', picture: 'image', files: ['document'] },
  read,
  listActs,
  compose: (model, { system, turns }) => ({ model, stream: true, system, messages: turns }),

  openStream() {
    let atStart: Counts | null | undefined
    return (data) => {
      const parsed = event.safeParse(parseJson(data)).data
      if (parsed?.error) return { event: '', isError: true, costUsd: billOf(parsed.usage) }
      if (!parsed?.type) return undefined
      const { type, message, content_block, delta, usage, cost } = parsed
      if (type === 'ping') return { event: '', isFiller: true, costUsd: cost ?? undefined }
      if (type === 'message_stop') return { event: '', isLast: true, costUsd: billOf(usage) }
      atStart ??= message?.usage
      const { text, thought, call } = readBlocks([content_block ?? delta ?? {}])
      // This runs for every word, and a spread would take most of its time.
      return {
        text,
        thought,
        call,
        event: toEvent(data, type),
        model: message?.model,
        promptUsage: toUsage(message?.usage),
        isThinking: content_block?.type?.endsWith('thinking'),
        stop: toStop(delta?.stop_reason),
        usage: toUsage(atStart, usage),
        costUsd: billOf(usage),
      }
    }
  },

  readWhole(json) {
    const { model, content, stop_reason, usage, cost, error } = message.safeParse(json).data ?? {}
    if (!content && !isJson(error)) return undefined
    return {
      ...readBlocks(content ?? []),
      model,
      stop: toStop(stop_reason),
      usage: toUsage(usage),
      costUsd: billOf(usage) ?? cost ?? undefined,
      isError: Boolean(error),
    }
  },

  streamEnd: toEvent('{"type":"message_stop"}', 'message_stop'),
  errorBody,
  errorEvent: (error) => toEvent(JSON.stringify(errorBody(error)), 'error'),
}

import { z } from 'zod'
import { parse, parseJson } from '../../../shared/contracts/parse.ts'
import { openAiError } from '../../http/problems.ts'
import { BILL_IN_USAGE, billApart, billOf } from './bill.ts'
import { chooseEffort } from './effort.ts'
import {
  eventName,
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
  without,
} from './json.ts'
import type { Act, ModelRequest, Reading, Stop, Target, Usage, Wire } from './wire.ts'

const request = z.looseObject({
  model: modelName,
  input: z.union([z.string(), z.array(jsonObject)], 'must be text or a list of items').optional(),
  stream: z.boolean().nullish(),
  max_output_tokens: outputLimit.nullish(),
  reasoning: jsonObject.nullish(),
  background: z
    .literal(false, 'is not possible, since the gateway must see a reply end to charge it')
    .nullish(),
})
type Request = z.infer<typeof request>

/** These also tie a conversation to one lane. */
const STORED_INPUT = ['previous_response_id', 'conversation', 'prompt']
const BILLED_APART = [...STORED_INPUT, 'service_tier', 'models', 'provider', 'plugins']
const HOSTED_TOOL = /^(web_search|file_search|code_interpreter|image_generation|mcp|openrouter)/

function read(json: unknown): ModelRequest {
  const asked = parse(request, json, 'invalid_request')
  const hostedTool = [asked, ...objectsIn(asked.input)]
    .flatMap(({ tools }) => objectsIn(tools))
    .find(({ type }) => HOSTED_TOOL.test(`${type}`))
  return {
    wire: responses,
    model: asked.model,
    stream: Boolean(asked.stream),
    maxOutputTokens: asked.max_output_tokens ?? undefined,
    replies: 1,
    turns: objectsIn(asked.input),
    hasHiddenInput: STORED_INPUT.some((field) => asked[field] != null),
    billedApart: BILLED_APART.find((field) => asked[field] != null) ?? (hostedTool && `${hostedTool.type}`),
    wantsUsage: true,
    bodyFor(target, turns) {
      const { model, dialect, session, isOurs } = target
      const hasOwnKey = !isOurs && asked.prompt_cache_key
      return {
        ...asked,
        ...reasoningFor(target, asked),
        ...(dialect?.takesCacheKey && session && !hasOwnKey && { prompt_cache_key: session }),
        model: model.id,
        max_output_tokens: target.outputLimit,
        input: Array.isArray(asked.input) ? cleanItems(target, turns) : asked.input,
      }
    },
  }
}

function cleanItems({ takesSeal, isOurs }: Target, items: readonly Json[]): Json[] {
  const taken = items.filter(({ encrypted_content: seal }) => typeof seal !== 'string' || takesSeal(seal))
  // An item that has an id is refused without the reasoning that came before it.
  const kept =
    taken.length < items.length
      ? taken.map((item) => (item.call_id || item.role ? without(item, ['id']) : item))
      : taken
  // llama.cpp does not take an assistant's item for a message unless it says so.
  return kept
    .filter((item) => !isBlank(item))
    .map((item) => (isOurs && !item.type ? { type: 'message', ...item } : item))
}

/** A stream that broke leaves one in OpenCode's conversation. */
const isBlank = ({ role, content }: Json) =>
  role === 'assistant' &&
  (Array.isArray(content) ? objectsIn(content).every(({ text }) => text === '') : !content)

function reasoningFor(target: Target, { reasoning }: Request): Json {
  if (target.isOurs && target.model.reasoning === false) return { reasoning: undefined, include: undefined }
  const effort = chooseEffort(target, reasoning?.effort)
  return reasoning || effort ? { reasoning: { ...reasoning, effort } } : {}
}

/** They make each result differ from the last. */
const CODEX_STAMPS = /Chunk ID: \w+|Wall time:? [\d.]+ seconds|(chunk_id|wall_time_seconds)\\+":[^,]+/g
/** To wait for a command is no loop, so such a result keeps its stamps. */
const STILL_RUNS = /Process running with session ID|Script running with cell ID|session_id\\+":\d/

const unstamp = (result: string) => (STILL_RUNS.test(result) ? result : result.replace(CODEX_STAMPS, ''))

function listActs({ type = 'message', role, name, arguments: args, input, action, output }: Json): Act[] {
  if (type === 'message') return role === 'user' ? [{ kind: 'user', text: '' }] : []
  if (`${type}`.endsWith('_call'))
    return [{ kind: 'call', text: JSON.stringify([name, args, input, action]) }]
  return `${type}`.endsWith('_output')
    ? [{ kind: 'result', text: unstamp(JSON.stringify(output ?? '')) }]
    : []
}

const usage = z.object({
  input_tokens: tokenCount,
  input_tokens_details: lenient(z.object({ cached_tokens: someCount, cache_write_tokens: someCount })),
  output_tokens: tokenCount,
  output_tokens_details: lenient(z.object({ reasoning_tokens: someCount })),
  total_tokens: someCount,
  ...BILL_IN_USAGE,
})

const toUsage = (given: z.infer<typeof usage>): Usage => ({
  inputTokens: given.input_tokens,
  cachedInputTokens: given.input_tokens_details?.cached_tokens ?? 0,
  cacheWriteTokens: given.input_tokens_details?.cache_write_tokens ?? 0,
  outputTokens: Math.max(given.output_tokens, (given.total_tokens ?? 0) - given.input_tokens),
  reasoningTokens: given.output_tokens_details?.reasoning_tokens ?? 0,
})

const item = z.object({
  type: z.string(),
  id: someText,
  call_id: someText,
  arguments: someText,
  content: lenient(z.array(z.object({ text: someText, refusal: someText }))),
})
const response = z.object({
  model: lenient(modelName),
  status: someText,
  incomplete_details: lenient(z.object({ reason: someText })),
  output: lenient(z.array(item)),
  usage: lenient(usage),
  cost: billApart,
  error: z.unknown().optional(),
})
const event = z.object({
  type: lenient(eventName),
  delta: someText,
  item: lenient(item),
  output_index: someCount,
  response: lenient(response),
  cost: billApart,
  error: z.unknown().optional(),
})

function readItems(items: z.infer<typeof item>[]): Reading {
  const parts = items.flatMap(({ type, content }) => (type === 'message' && content) || [])
  return {
    text: parts.map(({ text, refusal }) => text ?? refusal ?? '').join(''),
    isRefusal: parts.some(({ refusal }) => refusal),
    call: items.map((each) => (each.type.endsWith('_call') ? each.arguments || '{}' : '')).join(''),
  }
}

function readEnd(ended: z.infer<typeof response>, status = ended.status): Reading {
  const { model, incomplete_details: why, usage, cost, error } = ended
  const unfinished: Stop = why?.reason === 'content_filter' ? 'filtered' : 'cut_off'
  return {
    model,
    stop: why?.reason || status === 'incomplete' ? unfinished : 'done',
    usage: usage ? toUsage(usage) : undefined,
    costUsd: billOf(usage) ?? cost ?? undefined,
    isError: Boolean(error) || status === 'failed',
  }
}

/** llama.cpp leaves the index out of a stream's events, and OpenCode then loses their items. Gives an event that had to change. */
function numberItems() {
  const ids: unknown[] = []
  return ({ item, output_index: index }: z.infer<typeof event>, json: Json): Json | undefined => {
    const id = item ? (item.id ?? item.call_id) : json.item_id
    if (!id || index != null) return undefined
    if (!ids.includes(id)) ids.push(id)
    return { ...json, output_index: ids.indexOf(id) }
  }
}

/** OpenAI's Responses. */
export const responses: Wire = {
  name: 'responses',
  partTypes: { text: 'input_text', picture: 'input_image', files: ['input_file', 'item_reference'] },
  read,
  listActs,

  compose: (model, { system, turns }) => ({
    model,
    stream: true,
    store: false,
    instructions: system,
    input: turns,
  }),

  openStream() {
    let hadDeltas = false
    const numberItem = numberItems()
    return (data) => {
      const json = parseJson(data)
      const parsed = event.safeParse(json).data
      if (parsed?.error || parsed?.type === 'error') return { event: '', isError: true }
      if (!parsed?.type) return undefined
      const { type, delta, item, response, cost } = parsed
      if (/^(ping|keep.?alive)$/.test(type)) return { event: '', isFiller: true, costUsd: cost ?? undefined }
      const mended = isJson(json) && numberItem(parsed, json)
      const chunk = { event: toEvent(mended ? JSON.stringify(mended) : data, type), model: response?.model }
      const [, status] = /^response\.(completed|incomplete|failed)$/.exec(type) ?? []
      if (status) return { ...chunk, ...readEnd(response ?? {}, status), isLast: true }
      // Some servers send an item only whole.
      if (item) return { ...chunk, ...readItems([item]), ...(hadDeltas && { text: '' }) }
      if (type.startsWith('response.reasoning')) return { event: chunk.event, thought: delta }
      if (!/^response\.(output_text|refusal)\.delta$/.test(type))
        return { ...chunk, call: /call/.test(type) ? (delta ?? '') : '' }
      hadDeltas = true
      return { event: chunk.event, text: delta }
    }
  },

  readWhole(json) {
    const parsed = response.safeParse(json).data
    return parsed?.output || parsed?.error
      ? { ...readItems(parsed.output ?? []), ...readEnd(parsed) }
      : undefined
  },

  streamEnd: '',
  errorBody: openAiError,

  errorEvent(thrown) {
    // OpenAI documents the fields at the top, and sends them nested. Clients try again on a `server_error`.
    const error = { ...openAiError(thrown).error, ...(thrown.status === 502 && { code: 'server_error' }) }
    return toEvent(JSON.stringify({ ...error, type: 'error', sequence_number: 0, error }), 'error')
  },
}

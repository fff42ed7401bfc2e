import { newId } from '../answer.ts'
import { promptTokens } from '../bill.ts'
import { joinTurns, listContent, readTool } from '../prompt.ts'
import { namedEvent } from './events.ts'
import { streamItem, writeItems } from './response-items.ts'

const INCOMPLETE_REASONS = { length: 'max_output_tokens', filtered: 'content_filter' }

const readParts = (content) =>
  listContent(content).map((part) =>
    part.type === 'input_image'
      ? { type: 'picture', text: part.image_url ?? '' }
      : { type: 'text', text: part.text ?? part.refusal ?? '' },
  )

function readItem(item) {
  const ofAssistant = (part) => ({ role: 'assistant', parts: [part] })
  switch (item.type ?? 'message') {
    case 'message':
      return { role: item.role === 'developer' ? 'system' : item.role, parts: readParts(item.content) }
    case 'function_call':
    case 'custom_tool_call':
      return ofAssistant({
        type: 'call',
        id: item.call_id,
        name: item.name,
        text: item.arguments ?? item.input,
      })
    case 'function_call_output':
    case 'custom_tool_call_output':
      return { role: 'tool', answers: item.call_id, parts: readParts(item.output) }
    case 'reasoning':
      return ofAssistant({ type: 'reasoning', text: '', seal: item.encrypted_content })
    default:
      return []
  }
}

export const listItems = ({ input }) =>
  typeof input === 'string' ? [{ role: 'user', content: input }] : input

function writeResponse({ body, answer, served, usage, issued }) {
  const output = [...writeItems(answer, body)]
  if (body.store !== false) for (const item of output) issued.items.set(item.id, item)
  const reason = INCOMPLETE_REASONS[answer.end]
  return {
    id: newId('resp_'),
    object: 'response',
    created_at: 1,
    model: served,
    status: reason ? 'incomplete' : 'completed',
    error: null,
    incomplete_details: reason ? { reason } : null,
    output,
    usage,
  }
}

export const responses = {
  route: '/responses',
  callPrefix: 'call_',

  read: (body, issued) => ({
    tools: (body.tools ?? []).map(readTool),
    messages: joinTurns([
      ...(body.instructions ? [{ role: 'system', parts: readParts(body.instructions) }] : []),
      ...listItems(body)
        .map((item) => (item.type === 'item_reference' && issued.items.get(item.id)) || item)
        .flatMap(readItem),
    ]),
    maxTokens: body.max_output_tokens,
  }),

  usage: ({ tokens }) => ({
    input_tokens: promptTokens(tokens),
    input_tokens_details: { cached_tokens: tokens.cached, cache_write_tokens: tokens.written },
    output_tokens: tokens.output,
    output_tokens_details: { reasoning_tokens: tokens.thinking },
    total_tokens: promptTokens(tokens) + tokens.output,
  }),

  whole: writeResponse,

  stream(exchange) {
    let sent = 0
    const event = ([type, fields]) => namedEvent(type, { sequence_number: sent++, ...fields })
    const response = writeResponse(exchange)
    const begun = { ...response, status: 'in_progress', incomplete_details: null, output: [], usage: null }
    const error = { code: 'server_error', message: 'An error occurred while processing your request.' }
    return {
      content: [
        ['response.created', { response: begun }],
        ['response.in_progress', { response: begun }],
        ...response.output.flatMap(streamItem),
      ].map(event),
      ending: () => [event([`response.${response.status}`, { response }])],
      failure: () => [
        event(['error', { error: { type: 'server_error', ...error, param: null } }]),
        event(['response.failed', { response: { ...begun, status: 'failed', error } }]),
      ],
    }
  },
}

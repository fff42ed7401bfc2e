import { halvesOf, newId, wordsOf } from '../answer.ts'
import { joinTurns, listContent, readTool } from '../prompt.ts'
import { namedEvent } from './events.ts'

const STOP_REASONS = {
  stop: 'end_turn',
  calls: 'tool_use',
  length: 'max_tokens',
  filtered: 'refusal',
  refused: 'refusal',
}

const READERS = {
  image: ({ source }) => ({ type: 'picture', text: source.data ?? source.url ?? '' }),
  tool_use: ({ id, name, input }) => ({ type: 'call', id, name, text: JSON.stringify(input ?? {}) }),
  thinking: ({ thinking = '', signature }) => ({ type: 'reasoning', text: thinking, seal: signature }),
  redacted_thinking: ({ data }) => ({ type: 'reasoning', text: '', seal: data }),
}

const readBlock = (block) => ({
  ...(READERS[block.type]?.(block) ?? { type: 'text', text: block.text ?? '' }),
  mark: block.cache_control,
})

function readResult({ tool_use_id, content, cache_control }) {
  const parts = listContent(content?.length ? content : '').map(readBlock)
  parts.at(-1).mark ??= cache_control
  return { role: 'tool', answers: tool_use_id, parts }
}

/** Tool results are blocks of a user's message here. Each becomes a message of its own. */
function readMessage({ role, content }) {
  const messages = []
  for (const block of listContent(content)) {
    if (block.type === 'tool_result') messages.push(readResult(block))
    else if (messages.at(-1)?.role === role) messages.at(-1).parts.push(readBlock(block))
    else messages.push({ role, parts: [readBlock(block)] })
  }
  return messages.length > 0 ? messages : [{ role, parts: [] }]
}

/** Each block of an answer: as it is `whole`, as a stream has it at its `start`, and the `deltas` between. */
function* writeBlocks({ reasoning, seal, text, calls }) {
  if (reasoning) {
    yield {
      whole: { type: 'thinking', thinking: reasoning, signature: seal },
      start: { type: 'thinking', thinking: '', signature: '' },
      deltas: [
        ...wordsOf(reasoning).map((thinking) => ({ type: 'thinking_delta', thinking })),
        { type: 'signature_delta', signature: seal },
      ],
    }
  }
  if (text) {
    yield {
      whole: { type: 'text', text },
      start: { type: 'text', text: '' },
      deltas: wordsOf(text).map((word) => ({ type: 'text_delta', text: word })),
    }
  }
  for (const { id, name, input, json } of calls) {
    yield {
      whole: { type: 'tool_use', id, name, input },
      start: { type: 'tool_use', id, name, input: {} },
      deltas: ['', ...halvesOf(json)].map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    }
  }
}

const headOf = ({ served }) => ({ id: newId('msg_'), type: 'message', role: 'assistant', model: served })
const stopOf = ({ end }) => ({ stop_reason: STOP_REASONS[end], stop_sequence: null })

export const messages = {
  route: '/messages',
  callPrefix: 'toolu_',

  read: (body) => ({
    tools: (body.tools ?? []).map(readTool),
    messages: joinTurns([
      ...listContent(body.system || []).map((block) => ({ role: 'system', parts: [readBlock(block)] })),
      ...body.messages.flatMap(readMessage),
    ]),
    maxTokens: body.max_tokens,
  }),

  usage: ({ tokens }) => ({
    input_tokens: tokens.input,
    cache_creation_input_tokens: tokens.written,
    cache_read_input_tokens: tokens.cached,
    cache_creation: {
      ephemeral_5m_input_tokens: tokens.written - tokens.writtenForHour,
      ephemeral_1h_input_tokens: tokens.writtenForHour,
    },
    output_tokens: tokens.output,
  }),

  whole: (exchange) => ({
    ...headOf(exchange),
    content: [...writeBlocks(exchange.answer)].map(({ whole }) => whole),
    ...stopOf(exchange.answer),
    usage: exchange.usage,
  }),

  stream(exchange) {
    const { answer, usage } = exchange
    // The counts at the end are totals, not additions, and leave out how long the writes live.
    const [first, last] = usage
      ? [
          { ...usage, output_tokens: 1 },
          { ...usage, cache_creation: undefined },
        ]
      : []
    const message = { ...headOf(exchange), content: [], stop_reason: null, stop_sequence: null, usage: first }
    return {
      content: [
        namedEvent('message_start', { message }),
        namedEvent('ping'),
        ...[...writeBlocks(answer)].flatMap(({ start, deltas }, index) => [
          namedEvent('content_block_start', { index, content_block: start }),
          ...deltas.map((delta) => namedEvent('content_block_delta', { index, delta })),
          namedEvent('content_block_stop', { index }),
        ]),
      ],
      ending: () => [
        namedEvent('message_delta', { delta: stopOf(answer), usage: last }),
        namedEvent('message_stop'),
      ],
      failure: () => [namedEvent('error', { error: { type: 'overloaded_error', message: 'Overloaded' } })],
    }
  },
}

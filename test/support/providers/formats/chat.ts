import { halvesOf, newId, wordsOf } from '../answer.ts'
import { promptTokens } from '../bill.ts'
import { listContent, readTool } from '../prompt.ts'
import { dataEvent } from './events.ts'

const readPart = (part) => ({
  type: part.type === 'image_url' ? 'picture' : 'text',
  text: part.image_url?.url ?? part.text ?? '',
  mark: part.cache_control,
})

const readCall = (call) => ({
  type: 'call',
  id: call.id,
  name: call.function.name,
  text: call.function.arguments ?? '',
  seal: call.extra_content?.google?.thought_signature,
})

const readThought = (detail) => ({
  type: 'reasoning',
  text: detail.text ?? '',
  seal: detail.signature ?? detail.data,
})

const readMessage = (message) => ({
  role: message.role === 'developer' ? 'system' : message.role,
  answers: message.tool_call_id,
  parts: [
    ...(message.reasoning_details ?? []).map(readThought),
    ...listContent(message.content).map(readPart),
    ...(message.tool_calls ?? []).map(readCall),
  ],
})

export const writeCall = ({ id, name, json }) => ({
  id,
  type: 'function',
  function: { name, arguments: json },
})

/** Each call in one piece, where OpenAI sends its name first and its arguments after. */
export const streamWholeCalls = (calls) => calls.map((call, index) => [{ index, ...call }])

export const countPlainly = (tokens) => ({
  prompt_tokens: promptTokens(tokens),
  completion_tokens: tokens.output,
  total_tokens: promptTokens(tokens) + tokens.output,
})

/** What OpenAI does. A provider's `chat` replaces the habits in which it differs. */
export const HABITS = {
  comment: undefined,
  finishReasons: {
    stop: 'stop',
    calls: 'tool_calls',
    length: 'length',
    filtered: 'content_filter',
    refused: 'stop',
  },
  reasoning: () => undefined,
  calls: ({ answer }) => answer.calls.map(writeCall),
  streamCalls: (calls) =>
    calls.flatMap((call, index) => [
      [{ index, ...call, function: { name: call.function.name, arguments: '' } }],
      ...halvesOf(call.function.arguments).map((half) => [{ index, function: { arguments: half } }]),
    ]),
  usage: ({ tokens }) => ({
    ...countPlainly(tokens),
    prompt_tokens_details: { cached_tokens: tokens.cached, cache_write_tokens: tokens.written },
    completion_tokens_details: { reasoning_tokens: tokens.thinking },
  }),
  lastChunks: (finish, { body, usage }) =>
    usage && body.stream_options?.include_usage ? [finish, { choices: [], usage }] : [finish],
  failure: () => ({
    error: { message: 'The server had an error.', type: 'server_error', param: null, code: null },
  }),
}

const habitsOf = ({ provider }) => ({ ...HABITS, ...provider.chat })
const textField = ({ end }) => (end === 'refused' ? 'refusal' : 'content')
const headOf = (object, { served }) => ({ id: newId('chatcmpl-'), object, created: 1, model: served })

export const chat = {
  route: '/chat/completions',
  callPrefix: 'call_',

  read: (body) => ({
    tools: (body.tools ?? []).map(readTool),
    messages: body.messages.map(readMessage),
    maxTokens: body.max_completion_tokens ?? body.max_tokens,
  }),

  usage: (exchange) => habitsOf(exchange).usage(exchange),

  whole(exchange) {
    const [{ answer, usage }, habits] = [exchange, habitsOf(exchange)]
    const message = {
      role: 'assistant',
      content: null,
      [textField(answer)]: answer.text ?? null,
      ...habits.reasoning(exchange),
      ...(answer.calls.length > 0 && { tool_calls: habits.calls(exchange) }),
    }
    const choices = [{ index: 0, message, finish_reason: habits.finishReasons[answer.end] }]
    return { ...headOf('chat.completion', exchange), choices, usage }
  },

  stream(exchange) {
    const [{ answer }, habits] = [exchange, habitsOf(exchange)]
    const head = headOf('chat.completion.chunk', exchange)
    const event = (chunk) => dataEvent({ ...head, ...chunk })
    const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] })
    const deltas = [
      { role: 'assistant', content: '' },
      habits.reasoning(exchange),
      ...wordsOf(answer.text).map((word) => ({ [textField(answer)]: word })),
      ...habits.streamCalls(habits.calls(exchange)).map((tool_calls) => ({ tool_calls })),
    ].filter(Boolean)
    const finish = chunk({}, habits.finishReasons[answer.end])
    return {
      content: [
        ...(habits.comment ? [`: ${habits.comment}\n\n`] : []),
        ...deltas.map((delta) => event(chunk(delta))),
      ],
      ending: () => [...habits.lastChunks(finish, exchange).map(event), 'data: [DONE]\n\n'],
      failure: () => [event(habits.failure(exchange))],
    }
  },
}

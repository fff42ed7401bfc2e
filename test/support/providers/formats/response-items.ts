import { halvesOf, newId, wordsOf } from '../answer.ts'

/** A response's `output`. Reasoning has a summary, and comes encrypted, only for a request that asks. */
export function* writeItems({ reasoning, seal, text, calls, end, tokens }, body) {
  const statusOf = (isLast) => (isLast && end === 'length' ? 'incomplete' : 'completed')
  if (reasoning || tokens.thinking > 0) {
    yield {
      id: newId('rs_'),
      type: 'reasoning',
      summary: reasoning && body.reasoning?.summary ? [{ type: 'summary_text', text: reasoning }] : [],
      ...(body.include?.includes('reasoning.encrypted_content') && { encrypted_content: seal }),
    }
  }
  if (text) {
    const part =
      end === 'refused' ? { type: 'refusal', refusal: text } : { type: 'output_text', text, annotations: [] }
    yield {
      id: newId('msg_'),
      type: 'message',
      role: 'assistant',
      status: statusOf(calls.length === 0),
      content: [part],
    }
  }
  for (const call of calls) {
    const status = statusOf(call === calls.at(-1))
    if (typeof call.input === 'string') {
      yield {
        id: newId('ctc_'),
        type: 'custom_tool_call',
        status,
        call_id: call.id,
        name: call.name,
        input: call.input,
      }
      continue
    }
    yield {
      id: newId('fc_'),
      type: 'function_call',
      status,
      call_id: call.id,
      name: call.name,
      namespace: call.namespace,
      arguments: call.json,
    }
  }
}

/** For each type of item: the fields that are `empty` when it is added, and the events that `fill` them. */
const GROWTH = {
  reasoning: {
    empty: { summary: [], encrypted_content: undefined },
    fill: ({ summary }) =>
      summary.flatMap((part, summary_index) => [
        ['reasoning_summary_part.added', { summary_index, part: { ...part, text: '' } }],
        ...wordsOf(part.text).map((delta) => ['reasoning_summary_text.delta', { summary_index, delta }]),
        ['reasoning_summary_text.done', { summary_index, text: part.text }],
        ['reasoning_summary_part.done', { summary_index, part }],
      ]),
  },
  message: {
    empty: { status: 'in_progress', content: [] },
    fill: ({ content }) =>
      content.flatMap((part, content_index) => {
        const field = part.type === 'refusal' ? 'refusal' : 'text'
        return [
          ['content_part.added', { content_index, part: { ...part, [field]: '' } }],
          ...wordsOf(part[field]).map((delta) => [`${part.type}.delta`, { content_index, delta }]),
          [`${part.type}.done`, { content_index, [field]: part[field] }],
          ['content_part.done', { content_index, part }],
        ]
      }),
  },
  custom_tool_call: {
    empty: { status: 'in_progress', input: '' },
    fill: ({ input }) => [['custom_tool_call_input.done', { input }]],
  },
  function_call: {
    empty: { status: 'in_progress', arguments: '' },
    fill: (call) => [
      ...halvesOf(call.arguments).map((delta) => ['function_call_arguments.delta', { delta }]),
      ['function_call_arguments.done', { name: call.name, arguments: call.arguments }],
    ],
  },
}

/** The events that stream one item, each as `[type, fields]`. */
export function streamItem(item, output_index) {
  const { empty, fill } = GROWTH[item.type]
  return [
    ['response.output_item.added', { output_index, item: { ...item, ...empty } }],
    ...fill(item).map(([type, fields]) => [
      `response.${type}`,
      { item_id: item.id, output_index, ...fields },
    ]),
    ['response.output_item.done', { output_index, item }],
  ]
}

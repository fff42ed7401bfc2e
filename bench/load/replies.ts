const WORDS = Array.from({ length: 18 }, (_, n) => ` word${n}`)
const named = (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`
const chunk = (more) =>
  `data: ${JSON.stringify({ id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1, model: 'm', ...more })}\n\n`
const usage = { input_tokens: 6000, output_tokens: 18 }
const item = { type: 'message', id: 'msg_1', role: 'assistant', content: [] }

/** The events of a reply of 18 words, by the last part of the path that asks for it. */
export const REPLIES = {
  completions: [
    ...WORDS.map((content) => chunk({ choices: [{ index: 0, delta: { content } }] })),
    chunk({ choices: [{ index: 0, delta: {}, finish_reason: 'stop' }] }),
    chunk({ choices: [], usage: { prompt_tokens: 6000, completion_tokens: 18 } }),
    'data: [DONE]\n\n',
  ],
  messages: [
    { type: 'message_start', message: { ...item, model: 'm', usage } },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
    ...WORDS.map((text) => ({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } })),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage },
    { type: 'message_stop' },
  ].map(named),
  responses: [
    { type: 'response.output_item.added', output_index: 0, item },
    ...WORDS.map((delta) => ({
      type: 'response.output_text.delta',
      item_id: item.id,
      output_index: 0,
      delta,
    })),
    { type: 'response.output_item.done', output_index: 0, item },
    { type: 'response.completed', response: { id: 'resp_1', model: 'm', status: 'completed', usage } },
  ].map(named),
}

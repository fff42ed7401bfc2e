import { randomUUID } from 'node:crypto'
import { MODEL } from '../../test/support/provider.ts'

const SYSTEM = 'You are a "careful" engineer.\n'.repeat(270)
const TASK = { role: 'user', content: 'Fix the failing test.' }
const SCHEMA = { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] }
const TOOLS = Array.from({ length: 7 }, (_, n) => ({
  name: `tool${n}`,
  description: 'Reads or changes a file.\n'.repeat(78),
}))
/** What one step adds to a conversation: about 10 KB, of which a little is not ASCII. */
const FILE = `${'  if (name === "ox") return herd[index + 1]\n'.repeat(205)}// Done ✓`
const NEWEST = randomUUID()
const ARGUMENTS = '{"path":"src/herd.ts"}'

const FORMATS = {
  chat: (ids) => ({
    ...{ max_tokens: 1000, stream_options: { include_usage: true } },
    tools: TOOLS.map((tool) => ({ type: 'function', function: { ...tool, parameters: SCHEMA } })),
    messages: [
      ...[{ role: 'system', content: SYSTEM }, TASK],
      ...ids.flatMap((id) => [
        {
          role: 'assistant',
          tool_calls: [{ id, type: 'function', function: { name: 'tool0', arguments: ARGUMENTS } }],
        },
        { role: 'tool', tool_call_id: id, content: FILE },
      ]),
    ],
  }),
  messages: (ids) => ({
    ...{ max_tokens: 1000, system: SYSTEM },
    tools: TOOLS.map((tool) => ({ ...tool, input_schema: SCHEMA })),
    messages: [
      TASK,
      ...ids.flatMap((id) => [
        {
          role: 'assistant',
          content: [{ type: 'tool_use', id, name: 'tool0', input: JSON.parse(ARGUMENTS) }],
        },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: FILE }] },
      ]),
    ],
  }),
  responses: (ids) => ({
    ...{ max_output_tokens: 1000, store: false, instructions: SYSTEM },
    tools: TOOLS.map((tool) => ({ type: 'function', ...tool, parameters: SCHEMA })),
    input: [
      TASK,
      ...ids.flatMap((call_id) => [
        { type: 'function_call', call_id, name: 'tool0', arguments: ARGUMENTS },
        { type: 'function_call_output', call_id, output: FILE },
      ]),
    ],
  }),
}
export const WIRES = Object.keys(FORMATS)

const PATHS = { chat: '/v1/chat/completions', messages: '/v1/messages', responses: '/v1/responses' }
const ENDS = { chat: 'data: [DONE]', messages: 'event: message_stop', responses: 'event: response.completed' }

/**
 * The size and shape of OpenCode's request after some `steps`: 24 KB after none, and 600 KB after 58. As in a conversation, the
 * last step of each `next()` is one that has not been sent before.
 */
export function requestOf(wire, steps) {
  const ids = Array.from({ length: steps }, (_, n) => (n === steps - 1 ? NEWEST : `call_${n}`))
  const body = Buffer.from(JSON.stringify({ model: MODEL, stream: true, ...FORMATS[wire](ids) }))
  const places = steps > 0 ? [body.indexOf(NEWEST), body.lastIndexOf(NEWEST)] : []
  function next() {
    const [copy, id] = [Buffer.from(body), randomUUID()]
    for (const at of places) copy.write(id, at)
    return copy
  }
  return { path: PATHS[wire], bytes: body.length, next, end: ENDS[wire] }
}

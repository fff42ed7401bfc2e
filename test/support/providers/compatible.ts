import { anthropic } from './anthropic.ts'
import { promptTokens } from './bill.ts'
import { hasApiKey, hasBearer } from './key.ts'
import { findUnpaired } from './prompt.ts'

const IDS = ['provider/test-model', 'provider/other-model']

const isEmpty = ({ role, parts }) =>
  role !== 'tool' && !parts.some(({ type, text }) => type === 'call' || (type !== 'reasoning' && text))

/** Nobody in particular: it speaks every wire, refuses only what all refuse, and bills each request alike. */
export const compatible = {
  path: '/v1',
  wires: ['chat', 'messages', 'responses'],
  models: Object.fromEntries(
    IDS.map((id) => [id, { served: `${id}-0613`, prices: { input: 1, cached: 1, written: 1, output: 1 } }]),
  ),
  flatTokens: { input: 100, output: 10, thinking: 0 },

  settings: {
    models: IDS.map((id) => ({ id })),
    /** It then shows its models to anyone, and has a route that checks a key. */
    isOpenRouter: false,
  },
  pages: {
    '/models': ({ models }) => ({ data: models }),
    '/key': ({ isOpenRouter }) => isOpenRouter && { data: {} },
  },
  isPublic: (route, { isOpenRouter }) => isOpenRouter && route === '/models',

  findKeyFault(headers, wire) {
    if (hasBearer(headers) || (hasApiKey(headers) && (!wire || wire === 'messages'))) return undefined
    const sent = headers.authorization ?? headers['x-api-key']
    return { status: 401, message: wire ? `Incorrect key: ${sent}` : 'Incorrect key' }
  },
  unknownModel: (id) => ({ message: `The model ${id} does not exist` }),

  *findFaults({ wire, body, prompt }) {
    if (body.stream_options && !body.stream) yield { message: 'stream_options needs stream' }
    const unpaired = findUnpaired(prompt)
    if (unpaired)
      yield { message: 'call' in unpaired ? 'A tool call has no result' : 'A tool result answers no call' }
    // In the other formats, a turn may hold nothing but reasoning.
    const empty = prompt.messages.find(
      (message) =>
        isEmpty(message) && (wire === 'chat' || message.parts.every(({ type }) => type !== 'reasoning')),
    )
    if (empty) yield { message: `An empty ${empty.role} message` }
  },

  errorBody: (fault, wire) =>
    wire === 'messages' ? anthropic.errorBody(fault, wire) : { error: { message: fault.message } },

  chat: {
    comment: 'processing',
    reasoning: ({ answer }) => answer.reasoning && { reasoning_content: answer.reasoning },
    streamCalls: (calls) => (calls.length > 0 ? [calls.map((call, index) => ({ index, ...call }))] : []),
    usage: ({ tokens }) => ({ prompt_tokens: promptTokens(tokens), completion_tokens: tokens.output }),
  },
}

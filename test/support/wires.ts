import Anthropic from '@anthropic-ai/sdk'
import OpenAI from 'openai'

const SCHEMA = { type: 'object', properties: {} }
const user = { role: 'user', content: 'Hi' }
const openai = (url, apiKey) => new OpenAI({ baseURL: `${url}/v1`, apiKey, maxRetries: 0 })

/**
 * How a caller speaks each format. `ask` goes through the format's official client, and gives the reply's text and
 * the names of its tool calls. `step` is one tool call with its result, and `picture` a user's turn that shows one.
 */
export const SPEAKERS = {
  chat: {
    path: '/v1/chat/completions',
    body: (model, turns = []) => ({ model, messages: [user, ...turns] }),
    limitField: 'max_tokens',
    hostedTool: { type: 'openrouter:web_search' },
    step: (id, result) => [
      {
        role: 'assistant',
        tool_calls: [{ id, type: 'function', function: { name: 'ls', arguments: '{}' } }],
      },
      { role: 'tool', tool_call_id: id, content: result },
    ],
    picture: (url) => ({ role: 'user', content: [{ type: 'image_url', image_url: { url } }] }),
    async ask(url, key, model, isStreamed) {
      const { completions } = openai(url, key).chat
      const body = {
        ...this.body(model),
        tools: [{ type: 'function', function: { name: 'ls', parameters: SCHEMA } }],
      }
      const { choices } = await (isStreamed
        ? completions.stream(body).finalChatCompletion()
        : completions.create(body))
      const { content, tool_calls: calls = [] } = choices[0].message
      return { text: content, calls: calls.map((call) => call.function.name) }
    },
  },

  messages: {
    path: '/v1/messages',
    body: (model, turns = []) => ({ model, max_tokens: 500, messages: [user, ...turns] }),
    limitField: 'max_tokens',
    hostedTool: { type: 'web_search_20250305', name: 'web_search' },
    step: (id, result) => [
      { role: 'assistant', content: [{ type: 'tool_use', id, name: 'ls', input: {} }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: result }] },
    ],
    picture: (url) => ({ role: 'user', content: [{ type: 'image', source: { type: 'url', url } }] }),
    async ask(baseURL, apiKey, model, isStreamed) {
      const { messages } = new Anthropic({ baseURL, apiKey, maxRetries: 0 })
      const body = { ...this.body(model), tools: [{ name: 'ls', input_schema: SCHEMA }] }
      const { content } = await (isStreamed ? messages.stream(body).finalMessage() : messages.create(body))
      return {
        text: content.map(({ text = '' }) => text).join(''),
        calls: content.flatMap(({ name }) => name ?? []),
      }
    },
  },

  responses: {
    path: '/v1/responses',
    body: (model, turns = []) => ({ model, store: false, input: [user, ...turns] }),
    limitField: 'max_output_tokens',
    hostedTool: { type: 'web_search' },
    step: (call_id, output) => [
      { type: 'function_call', call_id, name: 'ls', arguments: '{}' },
      { type: 'function_call_output', call_id, output },
    ],
    picture: (image_url) => ({ role: 'user', content: [{ type: 'input_image', image_url }] }),
    async ask(url, key, model, isStreamed) {
      const { responses } = openai(url, key)
      const body = { ...this.body(model), tools: [{ type: 'function', name: 'ls', parameters: SCHEMA }] }
      // The client's `stream` helper needs more in a stream's first event than llama.cpp sends.
      const reply = await responses.create({ ...body, stream: isStreamed })
      let { output } = reply
      for await (const { response } of isStreamed ? reply : []) output = response?.output ?? output
      const parts = output.flatMap(({ type, content }) => (type === 'message' ? content : []))
      return { text: parts.map(({ text }) => text).join(''), calls: output.flatMap(({ name }) => name ?? []) }
    },
  },
}

export const WIRES = Object.keys(SPEAKERS)

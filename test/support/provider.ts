import { randomUUID } from 'node:crypto'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { hangUp, listen } from '../../shared/listen.ts'

export const PROVIDER_KEY = 'sk-test-provider-secret-0123456789'
export const MODEL = 'test-model'

const textOf = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text).join('') : (content ?? '')

/** What OpenAI would refuse. */
function findFault(incoming, body) {
  if (incoming.url !== '/v1/chat/completions') return [404, 'Unknown route']
  if (incoming.headers.authorization !== `Bearer ${PROVIDER_KEY}`) {
    return [401, `Incorrect key: ${incoming.headers.authorization}`]
  }
  if (!['provider/test-model', 'provider/other-model'].includes(body.model)) {
    return [404, `The model ${body.model} does not exist`]
  }
  if (body.stream_options && !body.stream) return [400, 'stream_options needs stream']
  const unanswered = new Set()
  for (const message of body.messages) {
    if (message.role === 'tool' && !unanswered.delete(message.tool_call_id)) {
      return [400, 'A tool result answers no call']
    }
    if (message.role !== 'tool' && unanswered.size > 0) return [400, 'A tool call has no result']
    if (message.role !== 'tool' && !textOf(message) && !message.tool_calls?.length) {
      return [400, `An empty ${message.role} message`]
    }
    for (const call of message.tool_calls ?? []) unanswered.add(call.id)
  }
  return unanswered.size > 0 ? [400, 'A tool call has no result'] : undefined
}

/**
 * A model provider that keeps its own log and bill. `provider.script` gets each request and gives the reply:
 * `{ text, calls: [[tool, input]] }`; `{ status, message }` to refuse; `usage: null` to send none;
 * `headers`; `body` for a refusal's own JSON; and `before`, a promise or "break", for what happens between the
 * content and the end of a stream.
 * `provider.limit` is a `rateLimit` that it enforces first.
 */
export async function startProvider(script = () => ({ text: 'Hello there.' })) {
  const provider = {
    script,
    models: [{ id: 'provider/test-model' }, { id: 'provider/other-model' }],
    /** It then shows its models to anyone, and has a route that checks a key. */
    isOpenRouter: false,
    requests: [],
    faults: [],
    billedTokens: 0,
    limit: undefined,
    throttled: 0,
    baseUrl: '',
    stop: () => hangUp(server),
    restart: () => listen(server, Number(new URL(provider.baseUrl).port)),
  }

  async function answer(incoming, outgoing) {
    const refuse = (status, message, json = { error: { message } }) =>
      outgoing
        .writeHead(status, { 'content-type': 'application/json', ...outgoing.getHeaders() })
        .end(JSON.stringify(json))
    if (incoming.method === 'GET') {
      const hasKey = incoming.headers.authorization === `Bearer ${PROVIDER_KEY}`
      const data = { '/v1/models': provider.models, '/v1/key': provider.isOpenRouter && {} }[incoming.url]
      if (!data) return refuse(404, 'Unknown route')
      if (!hasKey && !(provider.isOpenRouter && data === provider.models)) return refuse(401, 'Incorrect key')
      return outgoing.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ data }))
    }
    const body = await json(incoming)
    const fault = findFault(incoming, body)
    if (fault) {
      provider.faults.push(fault[1])
      return refuse(...fault)
    }

    const { isAllowed = true, headers = {} } = provider.limit?.(110, Date.now()) ?? {}
    outgoing.setHeaders(new Map(Object.entries(headers)))
    if (!isAllowed) {
      provider.throttled += 1
      return refuse(429, 'Rate limit reached')
    }

    const of = (role) => body.messages.filter((message) => message.role === role).map(textOf)
    const request = {
      body,
      system: of('system').join('\n'),
      prompt: of('user')[0],
      users: of('user'),
      results: of('tool'),
      turn: of('assistant').length + 1,
      isOpen: true,
      wasAborted: false,
    }
    provider.requests.push(request)
    outgoing.on('close', () => Object.assign(request, { isOpen: false, wasAborted: !outgoing.writableEnded }))
    const reply = await provider.script(request)
    outgoing.setHeaders(new Map(Object.entries(reply.headers ?? {})))
    if (reply.status) return refuse(reply.status, reply.message, reply.body)

    const usage = { prompt_tokens: 100, completion_tokens: 10, ...reply.usage }
    request.billed = usage
    provider.billedTokens += usage.prompt_tokens + usage.completion_tokens
    const calls = reply.calls?.map(([name, input], index) => ({
      index,
      id: `call_${randomUUID()}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }))
    const head = { id: randomUUID(), created: 1, model: `${body.model}-0613` }
    const finish_reason = calls ? 'tool_calls' : 'stop'
    if (!body.stream) {
      const choices = [
        { index: 0, message: { role: 'assistant', content: reply.text, tool_calls: calls }, finish_reason },
      ]
      return outgoing
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify({ ...head, choices, usage }))
    }
    const send = (chunk) => outgoing.write(`data: ${JSON.stringify({ ...head, ...chunk })}\n\n`)
    outgoing.writeHead(200, { 'content-type': 'text/event-stream' }).write(': processing\n\n')
    send({ choices: [{ index: 0, delta: { role: 'assistant', content: '' } }] })
    for (const content of reply.text?.split(/(?= )/) ?? []) {
      send({ choices: [{ index: 0, delta: { content } }] })
    }
    if (calls) send({ choices: [{ index: 0, delta: { tool_calls: calls } }] })
    if ((await reply.before) === 'break') return outgoing.end()
    send({ choices: [{ index: 0, delta: {}, finish_reason }] })
    if (body.stream_options?.include_usage && reply.usage !== null) send({ choices: [], usage })
    outgoing.end('data: [DONE]\n\n')
  }

  const server = createServer((incoming, outgoing) =>
    answer(incoming, outgoing).catch(() => outgoing.destroy()),
  )
  provider.baseUrl = `${await listen(server)}/v1`
  return provider
}

export const laneFor = (provider, model = {}, name = 'test-lane') => ({
  name,
  baseUrl: provider.baseUrl,
  apiKeyEnv: 'TEST_PROVIDER_KEY',
  models: {
    [MODEL]: {
      id: 'provider/test-model',
      inputUsdPerMTok: 1,
      outputUsdPerMTok: 1,
      maxOutputTokens: 1000,
      ...model,
    },
  },
})

export const bash = (command) => ({ calls: [['bash', { command, workdir: 'repo' }]] })
export const write = (path, content) => ({ calls: [['write', { filePath: `repo/${path}`, content }]] })
/** A script that gives one reply per turn and then says that it is done. */
export const turns =
  (...replies) =>
  (request) =>
    replies[request.turn - 1] ?? { text: 'All done.' }

import { randomUUID } from 'node:crypto'
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http'
import { json } from 'node:stream/consumers'
import { z } from 'zod'
import { hangUp, listen } from '../../shared/http/server.ts'
import { pause, type Stoppable } from '../../shared/runtime/timing.ts'
import { nextTurn } from './script.ts'

export interface Verdict {
  status: 200 | 429 | 503
  headers: Record<string, string>
}

/** Each scripted lane is stingy in a way of its own, as real providers are, so that the sample's work has to move. */
const SCRIPTED_LIMITS: Record<string, () => (now: number) => Verdict> = {
  /** Four requests at once and then one a second, all stated in its headers. */
  'scripted-metered'() {
    const [limit, refillMs] = [4, 1000]
    let fullAt = 0
    return (now) => {
      const hasRoom = fullAt - now <= (limit - 1) * refillMs
      if (hasRoom) fullAt = Math.max(fullAt, now) + refillMs
      const headers = {
        'x-ratelimit-limit-requests': String(limit),
        'x-ratelimit-remaining-requests': String(Math.floor(limit - (fullAt - now) / refillMs)),
        'x-ratelimit-reset-requests': `${fullAt - now}ms`,
      }
      return { status: hasRoom ? 200 : 429, headers }
    }
  },

  /** Six requests in three seconds, and not a word about it until the 429. */
  'scripted-silent'() {
    let [used, endsAt] = [0, 0]
    return (now): Verdict => {
      if (now >= endsAt) [used, endsAt] = [0, now + 3000]
      used += 1
      if (used <= 6) return { status: 200, headers: {} }
      return { status: 429, headers: { 'retry-after': String(Math.ceil((endsAt - now) / 1000)) } }
    }
  },

  /** No limit, but every fourth request finds it overloaded. */
  'scripted-flaky'() {
    let requests = 0
    return () => ({ status: ++requests % 4 === 0 ? 503 : 200, headers: {} })
  },
}

export const SCRIPTED_MODEL = 'scripted-demo'

/** Slow enough to watch. */
const WORD_MS = 25

const request = z.object({
  stream: z.boolean().nullish(),
  tools: z.array(z.unknown()).nullish(),
  messages: z.array(z.looseObject({ role: z.string(), content: z.unknown().optional() })),
})

/** An OpenAI-compatible server on loopback that plays a script, with a path for each lane. No model is involved. */
export async function startScriptedModel(): Promise<
  Stoppable & { lanes: { name: string; baseUrl: string }[] }
> {
  const limits = new Map(Object.entries(SCRIPTED_LIMITS).map(([name, make]) => [name, make()]))
  const server = createServer((incoming, outgoing) => {
    const { status = 404, headers = {} } = limits.get(incoming.url?.split('/')[1] ?? '')?.(Date.now()) ?? {}
    outgoing.setHeaders(new Map(Object.entries<string>(headers)))
    if (status === 200) return void answer(incoming, outgoing).catch(() => outgoing.destroy())
    const error = { message: `[scripted] ${STATUS_CODES[status]}` }
    outgoing.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ error }))
  })
  const url = await listen(server)
  return {
    lanes: [...limits.keys()].map((name) => ({ name, baseUrl: `${url}/${name}/v1` })),
    stop: () => hangUp(server),
  }
}

async function answer(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
  const { stream, tools, messages } = request.parse(await json(incoming))
  const transcript = messages.map(({ role, content }) => ({
    role,
    text: typeof content === 'string' ? content : JSON.stringify(content ?? ''),
  }))
  const turn = nextTurn(transcript, Boolean(tools?.length))
  const content = `[scripted] ${turn.text}`
  const calls = turn.calls.map(([name, input], index) => ({
    index,
    id: `call_${randomUUID()}`,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  }))
  // Its tokenizer is as scripted as the rest: four characters to a token.
  const tokens = (value: unknown) => Math.ceil(JSON.stringify(value).length / 4)
  const [prompt_tokens, completion_tokens] = [tokens([messages, tools]), tokens([content, calls])]
  const usage = { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens }
  const head = {
    id: `scripted-${randomUUID()}`,
    created: Math.floor(Date.now() / 1000),
    model: SCRIPTED_MODEL,
  }
  const finish_reason = calls.length > 0 ? 'tool_calls' : 'stop'
  const toolCalls = calls.length > 0 ? { tool_calls: calls } : {}

  outgoing.writeHead(200, { 'content-type': stream ? 'text/event-stream' : 'application/json' })
  if (!stream) {
    const choices = [{ index: 0, message: { role: 'assistant', content, ...toolCalls }, finish_reason }]
    outgoing.end(JSON.stringify({ ...head, object: 'chat.completion', choices, usage }))
    return
  }
  const send = (chunk: object) =>
    outgoing.write(`data: ${JSON.stringify({ ...head, object: 'chat.completion.chunk', ...chunk })}\n\n`)
  for (const word of content.split(/(?= )/)) {
    send({ choices: [{ index: 0, delta: { role: 'assistant', content: word } }] })
    await pause(WORD_MS)
  }
  send({ choices: [{ index: 0, delta: toolCalls, finish_reason }] })
  send({ choices: [], usage })
  outgoing.end('data: [DONE]\n\n')
}

// A provider that answers at once with 20 chunks. Its argument is a JSON list of limits, one for each path /N/v1.
import { createServer } from 'node:http'
import { listen } from '../../shared/http/server.ts'
import { rateLimit } from '../../test/support/limiters.ts'

const limits = JSON.parse(process.argv[2] ?? '[]').map(rateLimit)
const counts = { served: 0, throttled: 0 }

const event = (chunk) =>
  `data: ${JSON.stringify({ id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1, model: 'm', ...chunk })}\n\n`
const EVENTS = [
  ...Array.from({ length: 18 }, (_, n) =>
    event({ choices: [{ index: 0, delta: { content: ` word${n}` } }] }),
  ),
  event({ choices: [{ index: 0, delta: {}, finish_reason: 'stop' }] }),
  event({ choices: [], usage: { prompt_tokens: 6000, completion_tokens: 18 } }),
]

const server = createServer({ keepAliveTimeout: 65_000 }, (incoming, outgoing) => {
  if (incoming.url === '/counts') return outgoing.end(JSON.stringify(counts))
  incoming.resume().on('end', () => {
    const { isAllowed = true, headers = {} } = limits[incoming.url.split('/')[1]]?.(6018, Date.now()) ?? {}
    counts[isAllowed ? 'served' : 'throttled'] += 1
    if (!isAllowed) return outgoing.writeHead(429, headers).end('{"error":{"message":"Rate limit reached"}}')
    outgoing.writeHead(200, { 'content-type': 'text/event-stream', ...headers })
    for (const text of EVENTS) outgoing.write(text)
    outgoing.end('data: [DONE]\n\n')
  })
})
process.send(await listen(server))

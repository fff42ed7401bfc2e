// A provider that answers at once with about 20 chunks. Its argument is a JSON list of limits, one for each path /N/v1.
import { createServer } from 'node:http'
import { listen } from '../../shared/http/server.ts'
import { rateLimit } from '../../test/support/limiters.ts'
import { REPLIES } from './replies.ts'

const limits = JSON.parse(process.argv[2] ?? '[]').map(rateLimit)
const counts = { served: 0, throttled: 0 }

const server = createServer({ keepAliveTimeout: 65_000 }, (incoming, outgoing) => {
  if (incoming.url === '/counts') return outgoing.end(JSON.stringify(counts))
  incoming.resume().on('end', () => {
    const { isAllowed = true, headers = {} } = limits[incoming.url.split('/')[1]]?.(6018, Date.now()) ?? {}
    counts[isAllowed ? 'served' : 'throttled'] += 1
    if (!isAllowed) return outgoing.writeHead(429, headers).end('{"error":{"message":"Rate limit reached"}}')
    outgoing.writeHead(200, { 'content-type': 'text/event-stream', ...headers })
    for (const text of REPLIES[incoming.url.split('/').at(-1)]) outgoing.write(text)
    outgoing.end()
  })
})
process.send(await listen(server))

// The floor for any gateway: it parses the request, passes it to the URL in its argument, and pipes the reply back.
import { Agent, createServer, request } from 'node:http'
import { listen } from '../../shared/http/server.ts'

const agent = new Agent({ keepAlive: true, timeout: 30_000 })

const server = createServer({ keepAliveTimeout: 65_000 }, (incoming, outgoing) => {
  const chunks = []
  incoming.on('data', (chunk) => chunks.push(chunk))
  incoming.on('end', () => {
    const body = JSON.stringify(JSON.parse(Buffer.concat(chunks).toString()))
    request(process.argv[2] + incoming.url, { method: 'POST', agent }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, { 'content-type': reply.headers['content-type'] })),
    ).end(body)
  })
})
process.send(await listen(server))

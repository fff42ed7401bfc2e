import { once } from 'node:events'
import type { IncomingMessage, Server, ServerResponse } from 'node:http'
import { MAX_BLOB_BYTES } from '../contracts/host-protocol.ts'
import { codeOf, messageOf, OxfleetError } from '../errors/errors.ts'

/** Starts listening and gives the URL at which this machine reaches the server. Port 0 takes a free one. */
export async function listen(
  server: Server,
  port = 0,
  address = '127.0.0.1',
  flag = '--port',
): Promise<string> {
  await once(server.listen(port, address), 'listening').catch((error) => {
    const cause =
      codeOf(error) === 'EADDRINUSE' ? `it is in use; choose another with ${flag}` : messageOf(error)
    throw new OxfleetError('cannot_listen', `Cannot listen on port ${port} of ${address}: ${cause}.`)
  })
  const bound = server.address()
  const host = ['0.0.0.0', '::'].includes(address)
    ? '127.0.0.1'
    : address.includes(':')
      ? `[${address}]`
      : address
  return `http://${host}:${typeof bound === 'object' && bound ? bound.port : port}`
}

export async function hangUp(server: Server): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve))
  server.closeAllConnections()
  await closed
}

export async function readBody(incoming: IncomingMessage): Promise<Buffer> {
  const check = (bytes: number) => {
    if (bytes <= MAX_BLOB_BYTES) return
    throw new OxfleetError('body_too_large', `A body may be at most ${MAX_BLOB_BYTES / 2 ** 20} MiB.`)
  }
  check(Number(incoming.headers['content-length'] ?? 0))
  const chunks: Buffer[] = []
  let bytes = 0
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length
    check(bytes)
    chunks.push(chunk)
  }
  return chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks)
}

/** Aborts when the response has ended, or its caller has hung up. */
export function whenClosed(outgoing: ServerResponse): AbortSignal {
  const closed = new AbortController()
  outgoing.on('close', () => closed.abort())
  return closed.signal
}

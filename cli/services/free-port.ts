import { once } from 'node:events'
import { createServer } from 'node:net'

export const LOOPBACK = '127.0.0.1'

/** The preferred port while it is free, so that a restarted server keeps its URL. */
export async function findFreePort(preferred: number | undefined): Promise<number> {
  return preferred === undefined ? probe(0) : probe(preferred).catch(() => probe(0))
}

async function probe(port: number): Promise<number> {
  // A client that is reconnecting to the old server would otherwise keep the probe open.
  const server = createServer((socket) => socket.destroy()).listen(port, LOOPBACK)
  await once(server, 'listening')
  const address = server.address()
  await once(server.close(), 'close')
  if (address === null || typeof address === 'string') throw new Error('A TCP listener has no port.')
  return address.port
}

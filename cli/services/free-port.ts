import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:net'

export const LOOPBACK = '127.0.0.1'

/** Below the range from which the kernel picks, where any connection could take the port while its server is down. */
const QUIET_PORTS = [10_000, 20_000] as const
const TRIES = 20

/** The preferred port while it is free, so that a restarted server keeps its URL. */
export async function findFreePort(preferred: number | undefined): Promise<number> {
  const quiet = Array.from({ length: TRIES }, () => randomInt(...QUIET_PORTS))
  for (const port of preferred === undefined ? quiet : [preferred, ...quiet]) {
    if (await probe(port).catch(() => false)) return port
  }
  return probe(0)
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

import { createServer } from 'node:http'
import { hangUp, listen } from '../../shared/http/server.ts'
import type { Defer } from './teardown.ts'

/** For a role that has no port of its own: `/healthz` says that it runs, and `/readyz` that `check` passes. */
export async function serveHealth(
  defer: Defer,
  flags: { healthPort?: number; listen?: string },
  check: () => Promise<unknown>,
) {
  if (flags.healthPort === undefined) return
  const server = createServer(async ({ url }, response) => {
    const isReady = () =>
      check().then(
        () => 200,
        () => 503,
      )
    response.writeHead(url === '/healthz' ? 200 : url === '/readyz' ? await isReady() : 404).end()
  })
  await listen(server, flags.healthPort, flags.listen, '--health-port')
  defer(() => hangUp(server))
}

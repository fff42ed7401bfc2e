import { createServer } from 'node:http'
import type { Config } from '../../shared/config/schema.ts'
import { hangUp, listen } from '../../shared/http/server.ts'
import { notify } from '../output/terminal.ts'
import type { Defer } from './teardown.ts'

// A VM's build has only a host's packages, so nothing here may import the control plane.

export function warnOfInertSettings({ sandbox, network, limits }: Config): void {
  const isSet = (network !== 'open' && network.allow.length > 0) || Object.keys(limits).length > 0
  if (sandbox === 'none' && isSet) notify('network and limits have no effect with "sandbox: none".')
}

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

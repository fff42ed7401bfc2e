import { identifyCaller } from '../gateway/caller.ts'
import { bearerOf, originOf } from '../http/access.ts'
import type { ApiContext, App } from '../http/context.ts'
import { actingFor, identifyUser } from '../http/people.ts'
import { readJson, route } from '../http/route.ts'
import { identifyPeer } from '../peers/access.ts'

/** It takes leases' keys too, so it checks its own callers. */
export function mcpRoutes(app: App, api: ApiContext, operatorToken: string): void {
  route(app, 'POST /mcp', {
    summary: "The MCP server, whose tools depend on the caller's token",
    returns: 'application/json',
    handle: async ({ c }) => {
      const peer = await identifyPeer(api.store.db, bearerOf(c))
      const user = await identifyUser(api.store.db, bearerOf(c))
      c.set('peer', peer)
      c.set('user', user)
      const { lease } = peer || user ? {} : await identifyCaller(api, bearerOf(c), operatorToken)
      // The SDK is slow to load, and a command that only reads receipts starts an API too.
      const { serveMcp } = await import('./server.ts')
      return serveMcp(
        lease ? api : actingFor(api, c),
        { lease, peer, isReadOnly: user?.isReadOnly, origin: originOf(c) },
        c.req.raw,
        await readJson(c),
      )
    },
  })
  // The server keeps no session, so there is none to listen to or to end.
  app.on(['GET', 'DELETE'], '/mcp', (c) => c.body(null, 405, { allow: 'POST' }))
}

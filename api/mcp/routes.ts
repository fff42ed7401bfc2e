import type { ApiContext, App } from '../api-context.ts'
import { identifyCaller } from '../gateway/caller.ts'
import { bearerOf } from '../http/access.ts'
import { readJson, route } from '../http/route.ts'

/** It takes leases' keys, so it checks its own callers. */
export function mcpRoutes(app: App, api: ApiContext, operatorToken: string): void {
  route(
    app,
    'POST /mcp',
    { summary: "The MCP server, whose tools depend on the caller's key", returns: 'application/json' },
    async ({ c }) => {
      const caller = await identifyCaller(api, bearerOf(c), operatorToken)
      // The SDK is slow to load, and a command that only reads receipts starts an API too.
      const { serveMcp } = await import('./server.ts')
      return serveMcp(api, caller, c.req.raw, await readJson(c))
    },
  )
  // The server keeps no session, so there is none to listen to or to end.
  app.on(['GET', 'DELETE'], '/mcp', (c) => c.body(null, 405, { allow: 'POST' }))
}

import { OpenAPIHono } from '@hono/zod-openapi'
import { ping } from '../db/store/store.ts'
import { OxfleetError } from '../shared/errors/errors.ts'
import { packageVersion } from '../shared/runtime/package-root.ts'
import { childRoutes } from './chat/child-routes.ts'
import { conversationRoutes } from './chat/conversation-routes.ts'
import { dispatchRoutes } from './chat/dispatch-routes.ts'
import { claimRoutes } from './fleet/claim-routes.ts'
import { computeRoutes } from './fleet/compute-routes.ts'
import { metricsRoute } from './fleet/metrics.ts'
import { queueBoard } from './fleet/queue-board.ts'
import { fleetRoutes } from './fleet/routes.ts'
import { statsRoutes } from './fleet/stats-routes.ts'
import type { Gateway } from './gateway/gateway.ts'
import { gatewayRoutes } from './gateway/routes.ts'
import { draftRoute } from './goals/draft-route.ts'
import { goalRoutes } from './goals/routes.ts'
import { admitHosts } from './hosts/access.ts'
import { hostRoutes } from './hosts/routes.ts'
import { requireOperator } from './http/access.ts'
import type { ApiContext, ApiEnv, App } from './http/context.ts'
import { answerWithProblem, unavailable } from './http/problems.ts'
import { protectPages, serveConsole } from './http/serve-console.ts'
import { mcpRoutes } from './mcp/routes.ts'
import { admitPeers } from './peers/access.ts'
import { coordinatorRoutes } from './peers/coordinator-routes.ts'
import { peerRoutes } from './peers/routes.ts'

interface Parts {
  gateway: Gateway
  operatorToken: string
  inBackground: (work: Promise<void>) => void
}

export function createApp(api: ApiContext, { gateway, operatorToken, inBackground }: Parts): App {
  const app = new OpenAPIHono<ApiEnv>()
  const onError = answerWithProblem(api.log)
  app.onError(onError)
  app.notFound((c) =>
    onError(new OxfleetError('not_found', `There is no route ${c.req.method} ${c.req.path}.`), c),
  )
  app.use(async (c, next) => {
    if (!api.stopping.aborted) return next()
    c.header('connection', 'close')
    throw unavailable('The server is stopping.')
  })

  app.get('/healthz', (c) => c.json({ status: 'ok' }))
  app.get('/readyz', async (c) => {
    await ping(api.store).catch(() => {
      throw unavailable('Postgres or Redis is unavailable.')
    })
    return c.json({ status: 'ok' })
  })

  // The gateway also takes leases' keys, so it checks its own callers.
  gatewayRoutes(app, api, gateway, operatorToken)
  draftRoute(app, api, gateway)
  mcpRoutes(app, api, operatorToken)

  app.use(protectPages, admitHosts(api.store.db, admitPeers(api.store.db, requireOperator(operatorToken))))
  serveConsole(app)
  conversationRoutes(app, api, gateway, inBackground)
  dispatchRoutes(app, api)
  childRoutes(app, api)
  fleetRoutes(app, api)
  computeRoutes(app, api)
  statsRoutes(app, api)
  claimRoutes(app, api)
  goalRoutes(app, api)
  peerRoutes(app, api)
  coordinatorRoutes(app, api)
  metricsRoute(app, api)
  hostRoutes(app, api)
  queueBoard(app, api.store.queues)
  app.openAPIRegistry.registerComponent('securitySchemes', 'token', { type: 'http', scheme: 'bearer' })
  app.doc31('/openapi.json', {
    openapi: '3.1.0',
    info: { title: 'Oxfleet', version: packageVersion() },
    security: [{ token: [] }],
  })
  return app
}

import { once, setMaxListeners } from 'node:events'
import { createServer } from 'node:http'
import { getRequestListener } from '@hono/node-server'
import { OpenAPIHono } from '@hono/zod-openapi'
import { noteListening } from '../db/hosts/membership.ts'
import { ping } from '../db/store/store.ts'
import { heartbeat } from '../shared/config/heartbeat.ts'
import { OxfleetError } from '../shared/errors/errors.ts'
import { hangUp, listen } from '../shared/http/server.ts'
import { warnOf } from '../shared/runtime/log.ts'
import { packageVersion } from '../shared/runtime/package-root.ts'
import { atMost, every, type Stoppable } from '../shared/runtime/timing.ts'
import { childRoutes } from './chat/child-routes.ts'
import { conversationRoutes } from './chat/conversation-routes.ts'
import { dispatchRoutes } from './chat/dispatch-routes.ts'
import { claimRoutes } from './fleet/claim-routes.ts'
import { metricsRoute } from './fleet/metrics.ts'
import { fleetRoutes } from './fleet/routes.ts'
import { statsRoutes } from './fleet/stats-routes.ts'
import { watchRoutes } from './fleet/watch-routes.ts'
import { Gateway } from './gateway/gateway.ts'
import { gatewayRoutes } from './gateway/routes.ts'
import { draftRoute, goalRoutes } from './goals/routes.ts'
import { admitHosts } from './hosts/access.ts'
import { hostRoutes } from './hosts/routes.ts'
import type { ApiContext, ApiEnv, App } from './http/context.ts'
import { admitPeople, signInRoutes } from './http/people.ts'
import { answerWithProblem, unavailable } from './http/problems.ts'
import { protectPages, queueBoard, serveConsole } from './http/serve-console.ts'
import { landingRoutes } from './landing/routes.ts'
import { mcpRoutes } from './mcp/routes.ts'
import { admitPeers } from './peers/access.ts'
import { coordinatorRoutes, peerRoutes } from './peers/routes.ts'

type Track = (work: Promise<void>) => void

function createApp(api: ApiContext, gateway: Gateway, operatorToken: string, inBackground: Track): App {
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

  const { db, queues } = api.store
  const guard = admitHosts(db, admitPeers(db, admitPeople(db, operatorToken)))
  app.use(protectPages)
  serveConsole(app)
  queueBoard(app, queues, guard)

  app.use(guard)
  signInRoutes(app, db, operatorToken)
  conversationRoutes(app, api, gateway, inBackground)
  dispatchRoutes(app, api)
  childRoutes(app, api)
  landingRoutes(app, api)
  fleetRoutes(app, api)
  statsRoutes(app, api)
  claimRoutes(app, api)
  watchRoutes(app, api)
  goalRoutes(app, api)
  peerRoutes(app, api)
  coordinatorRoutes(app, api)
  metricsRoute(app, api)
  hostRoutes(app, api)
  app.openAPIRegistry.registerComponent('securitySchemes', 'token', { type: 'http', scheme: 'bearer' })
  app.doc31('/openapi.json', {
    openapi: '3.1.0',
    info: { title: 'Oxfleet', version: packageVersion() },
    security: [{ token: [] }],
  })
  return app
}

/** How long requests that are under way get to finish. A model reply that is cut has been paid for in vain. */
const GRACE_MS = 20_000

interface ApiOptions extends Omit<ApiContext, 'stopping' | 'openStreams'> {
  port: number
  address: string
  operatorToken: string
  /** Each lane's provider key, by the lane's name. */
  laneKeys: ReadonlyMap<string, string>
}

export async function startApi(options: ApiOptions): Promise<Stoppable & { url: string }> {
  const { port, address, operatorToken, laneKeys, ...parts } = options
  const { store, config, log } = parts
  const stop = new AbortController()
  setMaxListeners(0, stop.signal)
  const api = { ...parts, stopping: stop.signal, openStreams: new Set<object>() }

  const underWay = new Set<Promise<unknown>>()
  function inBackground(work: Promise<unknown>): void {
    const tracked = work.catch(warnOf(log, 'background work failed')).finally(() => underWay.delete(tracked))
    underWay.add(tracked)
  }

  const gateway = new Gateway(api, laneKeys)
  const app = createApp(api, gateway, operatorToken, inBackground)
  const answer = getRequestListener(app.fetch, { overrideGlobalObjects: false })
  const server = createServer({ keepAliveTimeout: 65_000 }, (request, response) =>
    inBackground(Promise.all([answer(request, response), once(response, 'close')])),
  )
  const url = await gateway
    .start()
    .then(() => listen(server, port, address))
    .catch(async (error) => {
      await gateway.stop()
      throw error
    })
  const { everyMs, lateAfterMs } = heartbeat(config)
  const listening = every(
    everyMs / 3,
    () => noteListening(store.db, lateAfterMs / 2),
    warnOf(log, 'Postgres is unavailable'),
  )

  return {
    url,
    async stop() {
      stop.abort()
      await atMost(GRACE_MS, Promise.all([listening.stop(), ...underWay]))
      await hangUp(server)
      await atMost(3000, Promise.all(underWay))
      await gateway.stop()
    },
  }
}

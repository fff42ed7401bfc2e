import { once, setMaxListeners } from 'node:events'
import { createServer } from 'node:http'
import { getRequestListener } from '@hono/node-server'
import { noteListening } from '../db/hosts/membership.ts'
import { heartbeat } from '../shared/config/heartbeat.ts'
import { hangUp, listen } from '../shared/http/server.ts'
import { warnOf } from '../shared/runtime/log.ts'
import { atMost, every, type Stoppable } from '../shared/runtime/timing.ts'
import { createApp } from './app.ts'
import { Gateway } from './gateway/gateway.ts'
import type { ApiContext } from './http/context.ts'

/** How long requests that are under way get to finish. A model reply that is cut has been paid for in vain. */
const GRACE_MS = 20_000

export interface ApiOptions extends Omit<ApiContext, 'stopping' | 'openStreams'> {
  port: number
  address: string
  operatorToken: string
  /** Each lane's provider key, by the lane's name. */
  laneKeys: ReadonlyMap<string, string>
}

export async function startApi(options: ApiOptions): Promise<Stoppable & { url: string }> {
  const { store, config, env, mirrors, forges, log, operatorToken } = options
  const stop = new AbortController()
  setMaxListeners(0, stop.signal)
  const api = {
    store,
    config,
    env,
    mirrors,
    forges,
    log,
    stopping: stop.signal,
    openStreams: new Set<object>(),
  }

  const underWay = new Set<Promise<unknown>>()
  function inBackground(work: Promise<unknown>): void {
    const tracked = work.catch(warnOf(log, 'background work failed')).finally(() => underWay.delete(tracked))
    underWay.add(tracked)
  }

  const gateway = new Gateway(api, options.laneKeys)
  const answer = getRequestListener(createApp(api, { gateway, operatorToken, inBackground }).fetch, {
    overrideGlobalObjects: false,
  })
  const server = createServer({ keepAliveTimeout: 65_000 }, (request, response) =>
    inBackground(Promise.all([answer(request, response), once(response, 'close')])),
  )
  const url = await gateway
    .start()
    .then(() => listen(server, options.port, options.address))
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

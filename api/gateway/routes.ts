import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import { servedModels } from '../../shared/config/routes.ts'
import { LANE_HEADER } from '../../shared/contracts/host-protocol.ts'
import { parse } from '../../shared/parse.ts'
import type { ApiContext, App } from '../api-context.ts'
import { bearerOf } from '../http/access.ts'
import { toOxfleetError } from '../http/problems.ts'
import { readJson, route } from '../http/route.ts'
import { identifyCaller } from './caller.ts'
import type { Gateway } from './gateway.ts'
import { LaneError } from './journey.ts'
import { Reply } from './reply.ts'
import { LanesExhausted } from './turn-away.ts'
import { completionRequest } from './wire.ts'

export function gatewayRoutes(app: App, api: ApiContext, gateway: Gateway, operatorToken: string): void {
  route(
    app,
    'GET /v1/models',
    { summary: 'The models that the caller may use', returns: 'application/json' },
    async ({ c }) => {
      const { model } = await identifyCaller(api, bearerOf(c), operatorToken)
      const names = servedModels(api.config).filter((name) => name === (model ?? name))
      return {
        object: 'list',
        data: names.map((id) => ({ id, object: 'model', created: 0, owned_by: 'oxfleet' })),
      }
    },
  )

  route(
    app,
    'POST /v1/chat/completions',
    { summary: "OpenAI's chat completions", returns: 'application/json' },
    async ({ c }) => {
      const caller = await identifyCaller(api, bearerOf(c), operatorToken)
      const request = parse(completionRequest, await readJson(c), 'invalid_request')
      const { outgoing } = c.env
      const gone = new AbortController()
      if (outgoing.destroyed) gone.abort()
      outgoing.once('close', () => outgoing.writableEnded || gone.abort())
      const reply = new Reply(outgoing, request, caller.lease !== undefined)
      try {
        const { lane, whole } = await gateway.complete(caller, request, reply, gone.signal)
        reply.end(lane, whole)
      } catch (error) {
        if (gone.signal.aborted) return RESPONSE_ALREADY_SENT
        if (outgoing.headersSent) reply.fail(toOxfleetError(error, api.log))
        else {
          if (error instanceof LaneError) c.header(LANE_HEADER, error.lane)
          if (error instanceof LanesExhausted) c.header('retry-after', secondsUntil(error.retryAt))
          throw error
        }
      } finally {
        reply.close()
      }
      return RESPONSE_ALREADY_SENT
    },
  )
}

const secondsUntil = (time: number): string => String(Math.max(1, Math.ceil((time - Date.now()) / 1000)))

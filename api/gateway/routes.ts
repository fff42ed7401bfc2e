import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import type { Context } from 'hono'
import { servedModels } from '../../shared/config/routes.ts'
import { LANE_HEADER } from '../../shared/contracts/host-protocol.ts'
import { RELAY_HEADER, WIRE_PATHS, wireHeadersOf } from '../../shared/contracts/wires.ts'
import { readBody } from '../../shared/http/server.ts'
import { bearerOf } from '../http/access.ts'
import type { ApiContext, ApiEnv, App } from '../http/context.ts'
import { toOxfleetError } from '../http/problems.ts'
import { route, whenGone } from '../http/route.ts'
import { identifyCaller } from './caller.ts'
import type { Gateway } from './gateway.ts'
import { LaneError } from './journey.ts'
import { KnownTurns } from './known-turns.ts'
import { Reply } from './reply.ts'
import { LanesExhausted } from './turn-away.ts'
import { WIRES } from './wires/index.ts'
import type { Wire } from './wires/wire.ts'

const SUMMARIES = {
  chat: "OpenAI's chat completions",
  messages: "Anthropic's Messages",
  responses: "OpenAI's Responses",
}

export function gatewayRoutes(app: App, api: ApiContext, gateway: Gateway, operatorToken: string): void {
  const known = new KnownTurns()
  // Anthropic's clients send their key in a header of its own.
  const identify = (c: Context) =>
    identifyCaller(api, bearerOf(c) ?? c.req.header('x-api-key'), operatorToken)

  route(app, 'GET /v1/models', {
    summary: 'The models that the caller may use',
    returns: 'application/json',
    handle: async ({ c }) => {
      const { model } = await identify(c)
      const names = servedModels(api.config).filter((name) => name === (model ?? name))
      return {
        object: 'list',
        data: names.map((id) => ({ id, object: 'model', created: 0, owned_by: 'oxfleet' })),
      }
    },
  })

  async function serve(c: Context<ApiEnv>, wire: Wire): Promise<Response> {
    const gone = whenGone(c)
    let reply: Reply | undefined
    try {
      const caller = await identify(c)
      const body = await readBody(c.env.incoming)
      const request = wire.read(
        known.read(caller.session ?? `port ${c.env.incoming.socket.remotePort}`, body),
      )
      const headers = wireHeadersOf(c.env.incoming, wire.name)
      reply = new Reply(c.env.outgoing, request, c.req.header(RELAY_HEADER) !== undefined)
      reply.end(await gateway.complete(caller, { request, bytes: body.length, headers }, reply, gone))
    } catch (thrown) {
      if (gone.aborted) return RESPONSE_ALREADY_SENT
      const error = toOxfleetError(thrown, api.log)
      if (reply && c.env.outgoing.headersSent) reply.fail(error)
      else {
        if (error instanceof LaneError) c.header(LANE_HEADER, error.lane)
        if (error instanceof LanesExhausted) c.header('retry-after', secondsUntil(error.retryAt))
        c.set('errorBody', wire.errorBody)
        throw error
      }
    } finally {
      reply?.close()
    }
    return RESPONSE_ALREADY_SENT
  }

  for (const wire of Object.values(WIRES)) {
    route(app, `POST /v1${WIRE_PATHS[wire.name]}`, {
      summary: SUMMARIES[wire.name],
      returns: 'application/json',
      handle: ({ c }) => serve(c, wire),
    })
  }
}

const secondsUntil = (time: number): string => String(Math.max(1, Math.ceil((time - Date.now()) / 1000)))

import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import { servedModels } from '../../shared/config/resolve.ts'
import { LANE_HEADER } from '../../shared/contracts/host-protocol.ts'
import { parse } from '../../shared/parse.ts'
import type { ApiContext, App } from '../api-context.ts'
import { bearerOf } from '../http/access.ts'
import { openAiError, toOxfleetError } from '../http/problems.ts'
import { readJson, route } from '../http/route.ts'
import { identifyCaller } from './caller.ts'
import { type Gateway, LaneError, type Listener } from './gateway.ts'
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
      const { signal } = c.req.raw
      const emit = (data: string) => outgoing.write(`data: ${data.replaceAll('\n', ' ')}\n\n`)
      const listener: Listener = {
        onStart(lane) {
          c.header(LANE_HEADER, lane)
          if (!request.stream) return
          outgoing.writeHead(200, {
            'content-type': 'text/event-stream',
            'cache-control': 'no-cache',
            [LANE_HEADER]: lane,
          })
          outgoing.flushHeaders()
        },
        onChunk(data, part) {
          // The gateway always asks for usage, but a client that did not may not expect a chunk with no choices.
          if (part.choices?.length || request.stream_options?.include_usage) emit(data)
        },
      }

      try {
        const whole = await gateway.complete(caller, request, listener, signal)
        if (whole !== undefined) return c.body(whole, 200, { 'content-type': 'application/json' })
        emit('[DONE]')
      } catch (error) {
        if (!outgoing.headersSent && !signal.aborted) {
          if (error instanceof LaneError) c.header(LANE_HEADER, error.lane)
          if (error instanceof LaneError && error.retryAfter) c.header('retry-after', error.retryAfter)
          throw error
        }
        // The numeric code is what makes OpenCode try again. A clean end would make it loop.
        if (!signal.aborted) {
          emit(JSON.stringify({ error: { ...openAiError(toOxfleetError(error, api.log)).error, code: 502 } }))
        }
      }
      outgoing.end()
      return RESPONSE_ALREADY_SENT
    },
  )
}

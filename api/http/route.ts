import type { Context } from 'hono'
import { z } from 'zod'
import { problem } from '../../shared/contracts/http.ts'
import { MAX_NESTING, parse } from '../../shared/contracts/parse.ts'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { readBody } from '../../shared/http/server.ts'
import { clip } from '../../shared/text/text.ts'
import type { ApiEnv, App } from './context.ts'

interface Spec<Body, Query> {
  summary: string
  body?: z.ZodType<Body>
  query?: z.ZodType<Query> & z.ZodObject
  headers?: z.ZodObject
  /** A schema for JSON, or any other media type. */
  returns: z.ZodType | string
  status?: 200 | 201 | 202
  /** Gets parsed input. What it returns is sent as JSON unless it is a Response. */
  handle(input: Input<Body, Query>): Promise<object> | object
}

interface Input<Body, Query> {
  c: Context<ApiEnv>
  /** The `:id` of the path. */
  id: string
  body: Body
  /** The body as it was sent, before any default was filled in. */
  json: unknown
  query: Query
}

/** Declares a route once, for the router and for the OpenAPI document. */
export function route<Body = never, Query = never>(
  app: App,
  line: `${'GET' | 'POST' | 'PUT' | 'PATCH'} /${string}`,
  spec: Spec<Body, Query>,
): void {
  const [verb = '', path = ''] = line.split(' ')
  const method = z.enum(['get', 'post', 'put', 'patch']).parse(verb.toLowerCase())
  const { summary, returns, status = 200 } = spec
  const params = [...path.matchAll(/:(\w+)/g)].map(([, name]) => [name, z.string()])
  app.openAPIRegistry.registerPath({
    method,
    path: path.replace(/:(\w+)/g, '{$1}'),
    summary,
    request: {
      params: z.object(Object.fromEntries(params)),
      query: spec.query,
      headers: spec.headers,
      body: spec.body && { content: { 'application/json': { schema: spec.body } } },
    },
    responses: {
      [status]: {
        description: summary,
        content:
          typeof returns === 'string' ? { [returns]: {} } : { 'application/json': { schema: returns } },
      },
      default: { description: 'An error', content: { 'application/problem+json': { schema: problem } } },
    },
  })

  app.on(method, path, async (c) => {
    const id = readId(c.req.param('id'))
    const json = spec.body && (await readJson(c))
    const body = parse(spec.body ?? z.any(), json, 'invalid_request')
    const query = parse(spec.query ?? z.any(), c.req.query(), 'invalid_request')
    const result = await spec.handle({ c, id, body, json, query })
    if (!(result instanceof Response)) return c.json(result, status)
    // Hono would drop the body, and leave its file or its process open.
    if (c.req.method === 'HEAD') await result.body?.cancel()
    return result
  })
}

function readId(id: string | undefined): string {
  if (id === undefined || z.guid().safeParse(id).success) return id?.toLowerCase() ?? ''
  throw new OxfleetError('not_found', `"${clip(id, 80)}" is not an id.`)
}

/** Takes any content type, because `curl -d` sends the wrong one, and no body for `{}`. */
export const readJson = async (c: Context<ApiEnv>): Promise<unknown> => toJson(await readBody(c.env.incoming))

/** Aborts when the caller hangs up before it has had its answer. */
export function whenGone({ env: { outgoing } }: Context<ApiEnv>): AbortSignal {
  const gone = new AbortController()
  if (outgoing.destroyed) gone.abort()
  outgoing.once('close', () => outgoing.writableEnded || gone.abort())
  return gone.signal
}

export function toJson(body: Buffer): unknown {
  const text = body.toString().trim()
  let json: unknown
  try {
    json = text === '' ? {} : JSON.parse(text)
  } catch (error) {
    throw new OxfleetError('invalid_json', `The body is not JSON: ${messageOf(error)}`)
  }
  if (!isDeeperThan(MAX_NESTING, json)) return json
  throw new OxfleetError('invalid_json', `The body is nested more than ${MAX_NESTING} levels deep.`)
}

const isDeeperThan = (levels: number, value: unknown): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner)))

import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js'
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv'
import type { z } from 'zod'
import type { LeaseRow, TokenRow } from '../../db/schema/index.ts'
import { DELEGATED_HEADER } from '../../shared/contracts/delegation.ts'
import { packageVersion } from '../../shared/runtime/package-root.ts'
import type { ApiContext } from '../http/context.ts'
import { toOxfleetError } from '../http/problems.ts'
import { offerHarnessTools } from './harness-tools.ts'
import { type Offer, offerCoordinatorTools, offerOperatorTools, offerPeerTools } from './tools.ts'

const INFO = { name: 'oxfleet', version: packageVersion() }
/** Each server would make its own, which takes milliseconds. */
const jsonSchemaValidator = new AjvJsonSchemaValidator()

/** With neither a lease nor a peer, it is the operator. */
interface Caller {
  lease: LeaseRow | undefined
  peer: TokenRow | undefined
  origin: string
}

/** Answers one request, with a server that has only the tools of its caller. */
export async function serveMcp(
  api: ApiContext,
  { lease, peer, origin }: Caller,
  request: Request,
  parsedBody: unknown,
): Promise<Response> {
  const server = new McpServer(INFO, { jsonSchemaValidator })
  const offer: Offer = (name, description, input, run, readOnlyHint = false) => {
    const inputSchema: z.ZodType = input
    return server.registerTool(
      name,
      { description, inputSchema, annotations: { readOnlyHint } },
      async (given) => {
        try {
          const value = await run(input.parse(given))
          if (typeof value === 'string') return { content: [{ type: 'text', text: value }] }
          return { content: [{ type: 'text', text: JSON.stringify(value) }], structuredContent: { ...value } }
        } catch (error) {
          const { code, message } = toOxfleetError(error, api.log)
          return { isError: true, content: [{ type: 'text', text: `${code}: ${message}` }] }
        }
      },
    )
  }
  const headers = new Headers()
  if (lease) await offerHarnessTools(offer, api, lease, () => headers.set(DELEGATED_HEADER, 'true'))
  else {
    if (peer) offerPeerTools(offer, api, peer, origin)
    else offerOperatorTools(offer, api)
    offerCoordinatorTools(offer, api, peer)
  }

  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true })
  await server.connect(transport)
  try {
    const response = await transport.handleRequest(request, { parsedBody })
    for (const [name, value] of headers) response.headers.set(name, value)
    return response
  } finally {
    await server.close()
  }
}

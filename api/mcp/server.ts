import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js'
import { noteDelegation } from '../../db/dispatches/delegate.ts'
import { getChildRow } from '../../db/dispatches/read-children.ts'
import { DELEGATED_HEADER, delegation } from '../../shared/contracts/delegation.ts'
import { packageVersion } from '../../shared/package-root.ts'
import { mayDelegate } from '../../shared/planning/delegation.ts'
import { count } from '../../shared/text.ts'
import type { ApiContext } from '../api-context.ts'
import type { Caller } from '../gateway/caller.ts'
import { toOxfleetError } from '../http/problems.ts'

const DELEGATE =
  'Hands sub-tasks to other agents, who work on them at the same time, each on a copy of your files as they are now. ' +
  'You are paused until all have ended. Their changes are then merged into your files, and you are told their results. ' +
  'Use it for large pieces that are independent of each other, and give them all in one call.'

/** Answers one request, with a server that has the tools of its caller. */
export async function serveMcp(
  api: ApiContext,
  { lease }: Caller,
  request: Request,
  parsedBody: unknown,
): Promise<Response> {
  const { store, config, log } = api
  const server = new McpServer({ name: 'oxfleet', version: packageVersion() })
  let hasDelegated = false

  const delegate = server.registerTool(
    'delegate',
    { description: DELEGATE, inputSchema: delegation },
    async ({ tasks }) => {
      try {
        if (lease) await noteDelegation(store, lease, tasks, config)
      } catch (error) {
        return { isError: true, content: [{ type: 'text', text: toOxfleetError(error, log).message }] }
      }
      hasDelegated = true
      return {
        content: [
          { type: 'text', text: `Handed over ${count(tasks.length, 'task')}. Their results follow.` },
        ],
      }
    },
  )
  if (!lease || !mayDelegate(config, await getChildRow(store.db, lease.childId))) delegate.disable()

  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true })
  await server.connect(transport)
  try {
    const response = await transport.handleRequest(request, { parsedBody })
    if (hasDelegated) response.headers.set(DELEGATED_HEADER, 'true')
    return response
  } finally {
    await server.close()
  }
}

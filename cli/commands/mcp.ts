import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { ErrorCode, isJSONRPCRequest, type JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { findServer } from '../fleet/connect.ts'
import { type CommonFlags, loadSettings, type Settings } from '../input/settings.ts'
import { notify, onInterrupt, untilAborted } from '../output/terminal.ts'

/** Carries MCP between stdio and the running server. It starts no fleet, which would end with the agent. */
export async function mcp(flags: CommonFlags): Promise<number> {
  const settings = loadSettings(flags)
  if (settings.env.OXFLEET_TOKEN?.trim() === '') {
    throw new OxfleetError(
      'token_missing',
      "OXFLEET_TOKEN is empty. Set it to a peer's token, or unset it to act as the operator.",
    )
  }
  const stdio = new StdioServerTransport()
  const underWay = new Set<Promise<void>>()
  stdio.onerror = (error) => notify(`oxfleet: ${messageOf(error)}`)
  stdio.onmessage = (message) => {
    const passing = pass(settings, message, (answer) => void stdio.send(answer))
      .catch((cause) => {
        const error = { code: ErrorCode.InternalError, message: messageOf(cause) }
        return isJSONRPCRequest(message) ? stdio.send({ jsonrpc: '2.0', id: message.id, error }) : undefined
      })
      .finally(() => underWay.delete(passing))
    underWay.add(passing)
  }
  const ended = new Promise((resolve) => process.stdin.on('end', resolve)).then(() => Promise.all(underWay))
  await stdio.start()
  await Promise.race([ended, untilAborted(onInterrupt())])
  await stdio.close()
  return 0
}

/** The server is looked for each time, so it may be restarted under a running agent. */
async function pass(
  settings: Settings,
  message: JSONRPCMessage,
  onAnswer: (answer: JSONRPCMessage) => void,
): Promise<void> {
  const client = await findServer(settings)
  if (!client)
    throw new OxfleetError(
      'unavailable',
      'No Oxfleet server is running. Start one with "oxfleet up", or set OXFLEET_URL.',
    )
  const transport = new StreamableHTTPClientTransport(new URL(`${client.url}/mcp`), {
    fetch: (_url, init = {}) =>
      client.fetch('/mcp', { ...init, headers: Object.fromEntries(new Headers(init.headers)) }),
  })
  transport.onmessage = onAnswer
  await transport.start()
  await transport.send(message).finally(() => transport.close())
}

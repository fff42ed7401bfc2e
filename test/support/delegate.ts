import { shellQuote } from '../../shared/text/text.ts'

/** A shell command with which a command harness calls a tool, and prints the answer. */
export function callTool(name, input) {
  const call = {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name, arguments: input },
  }
  return `curl -s --noproxy '*' -H "authorization: Bearer $OPENAI_API_KEY" -d ${shellQuote(JSON.stringify(call))} "$OXFLEET_MCP_URL"`
}

export const delegate = (tasks) => callTool('delegate', { tasks })

import { shellQuote } from '../../shared/text.ts'

/** A shell command with which a command harness calls `delegate`, and prints the answer. */
export function delegate(tasks) {
  const call = {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'delegate', arguments: { tasks } },
  }
  return `curl -s --noproxy '*' -H "authorization: Bearer $OPENAI_API_KEY" -d ${shellQuote(JSON.stringify(call))} "$OXFLEET_MCP_URL"`
}

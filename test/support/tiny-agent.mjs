// The least that a `command` harness can be: it asks the model, and runs the shell commands and fleet tools that it is told to.
import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'

const { OPENAI_BASE_URL, OPENAI_API_KEY, OXFLEET_MCP_URL, OXFLEET_MODEL: model } = process.env
const headers = { authorization: `Bearer ${OPENAI_API_KEY}` }
const post = async (url, body) =>
  (await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) })).json()

async function run(name, input) {
  if (name !== 'bash')
    return post(OXFLEET_MCP_URL, {
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name, arguments: input },
    })
  return spawnSync('bash', ['-c', input.command], { stdio: 'inherit' }).status
}

const messages = [{ role: 'user', content: readFileSync(0, 'utf8') }]
for (let step = 0; step < 50; step++) {
  const reply = await post(`${OPENAI_BASE_URL}/chat/completions`, { model, messages })
  if (reply.error) throw new Error(reply.error.message)
  const { content, tool_calls: calls } = reply.choices[0].message
  messages.push({ role: 'assistant', content, tool_calls: calls })
  if (content) console.log(content)
  if (!calls) break
  for (const { id, function: call } of calls) {
    const result = JSON.stringify(await run(call.name, JSON.parse(call.arguments)))
    messages.push({ role: 'tool', tool_call_id: id, content: result })
  }
}

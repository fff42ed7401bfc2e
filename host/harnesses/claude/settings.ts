import { join } from 'node:path'
import { putFile } from '../../sandbox/folders.ts'
import type { Env } from '../../sandbox/sandbox.ts'
import type { Stage } from '../resident/adapter.ts'

const DAY_MS = 86_400_000
const TOOLS = ['Bash', 'Read', 'Edit', 'Write', 'Glob', 'Grep', 'TaskCreate', 'TaskUpdate']
const SWITCHED_ON = [
  ...['CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC', 'DISABLE_TELEMETRY', 'DISABLE_AUTOUPDATER'],
  ...['CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS', 'CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK'],
  ...['CLAUDE_CODE_DISABLE_AUTO_MEMORY', 'CLAUDE_CODE_ENABLE_TODO_TOOLS'],
  // A model would end its turn to wait for such a task, and that ends its work here.
  'CLAUDE_CODE_DISABLE_BACKGROUND_TASKS',
]
/** A user's variable of such a name is for the model's commands. Claude Code would take it for a setting of its own. */
const OWN_VARIABLE = /^(ANTHROPIC|CLAUDE)_\w+$/
const KEPT = 'OXFLEET_KEPT_'

/** It waits for the relay without end, and never asks again by itself. */
function composeOwnEnv({ assignment, gatewayUrl, folder, slot }: Stage): Env {
  const { model, timeouts, gatewayKey } = assignment
  const numbers = {
    ...Object.fromEntries(SWITCHED_ON.map((name) => [name, 1])),
    ...{ CLAUDE_CODE_ATTRIBUTION_HEADER: 0, CLAUDE_CODE_MAX_RETRIES: 0, API_FORCE_IDLE_TIMEOUT: 0 },
    ...{ API_TIMEOUT_MS: DAY_MS, CLAUDE_STREAM_IDLE_TIMEOUT_MS: DAY_MS, MCP_TIMEOUT: DAY_MS },
    ...{ BASH_DEFAULT_TIMEOUT_MS: timeouts.commandMs, BASH_MAX_TIMEOUT_MS: timeouts.commandMs },
    // Its first request would otherwise go without the fleet's tools.
    ...{ MCP_CONNECTION_NONBLOCKING: 0, MCP_CONNECT_TIMEOUT_MS: DAY_MS },
    ...(!model.reasoning && { MAX_THINKING_TOKENS: 0 }),
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: model.maxOutputTokens,
    ...sizeWindow(model),
  }
  return {
    ...Object.fromEntries(Object.entries(numbers).map(([name, value]) => [name, String(Math.ceil(value))])),
    ANTHROPIC_BASE_URL: new URL(gatewayUrl).origin,
    ANTHROPIC_AUTH_TOKEN: gatewayKey,
    ANTHROPIC_DEFAULT_HAIKU_MODEL: model.id,
    CLAUDE_CONFIG_DIR: folder,
    CLAUDE_CODE_PROJECT_DIR_NAME: 'workspace',
    CLAUDE_CODE_TMPDIR: slot.computer.paths.tmp,
    CLAUDE_ENV_FILE: `${slot.computer.paths.given}/claude-env.sh`,
  }
}

/** It compacts at a share of what its window leaves beside a reply, and takes no window under 100,000 tokens. */
function sizeWindow({ keptTokens, maxOutputTokens }: Stage['assignment']['model']) {
  const reply = Math.min(maxOutputTokens, 20_000)
  const window = Math.max(100_000, keptTokens + reply + 13_000)
  return {
    CLAUDE_CODE_MAX_CONTEXT_TOKENS: window,
    CLAUDE_CODE_AUTO_COMPACT_WINDOW: window,
    CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: (100 * keptTokens) / (window - reply),
  }
}

/** Writes the files that it reads, and says how to start it. No key is in those, or on its command line. */
export async function prepare(stage: Stage, sessionId: string): Promise<{ args: string[]; env: Env }> {
  const { slot, assignment, mcpUrl } = stage
  const own = composeOwnEnv(stage)
  const isKept = (name: string) => OWN_VARIABLE.test(name) || name in own
  const kept = Object.keys(stage.env).filter(isKept)
  const beforeCommand = [
    `unset ${KEPT}KEY ${Object.keys(own).join(' ')}`,
    ...kept.map((name) => `export ${name}="$${KEPT}${name}"`),
  ]
  await putFile(join(slot.folder, 'given/claude-env.sh'), beforeCommand.join('\n'))
  await putFile(join(slot.folder, 'given/claude-system.md'), stage.system)

  const headers = { Authorization: `Bearer \${${KEPT}KEY}` }
  const oxfleet = { type: 'http', url: mcpUrl, timeout: DAY_MS, alwaysLoad: true, headers }
  const args = [
    ...['--print', '--verbose', '--input-format', 'stream-json', '--output-format', 'stream-json'],
    ...['--replay-user-messages', '--dangerously-skip-permissions', '--disable-slash-commands'],
    // Otherwise it runs the repository's hooks and MCP commands.
    ...['--setting-sources', '', '--strict-mcp-config'],
    ...['--mcp-config', JSON.stringify({ mcpServers: { oxfleet } }), '--tools', TOOLS.join()],
    ...['--append-system-prompt-file', `${slot.computer.paths.given}/claude-system.md`],
    ...[`--model=${assignment.model.id}`, `${stage.earlier ? '--resume' : '--session-id'}=${sessionId}`],
  ]
  const given = Object.entries(stage.env).map(([name, value]) => [isKept(name) ? KEPT + name : name, value])
  return { args, env: { ...Object.fromEntries(given), ...own, [`${KEPT}KEY`]: assignment.gatewayKey } }
}

import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Assignment } from '../../../shared/contracts/host-protocol.ts'
import { packagePath } from '../../../shared/runtime/package-root.ts'
import { makeFolder, putFile } from '../../sandbox/folders.ts'
import type { Env, Owner } from '../../sandbox/sandbox.ts'

type Model = Assignment['model']

/** OpenCode has all of these SDKs built in. It keeps and returns signed reasoning by the provider's `id`. */
export function providerOf({ wire, signer }: Model): { id: string; npm: string } {
  if (wire === 'messages') return { id: 'anthropic', npm: '@ai-sdk/anthropic' }
  if (wire === 'responses') return { id: 'openai', npm: '@ai-sdk/openai' }
  if (signer === 'openrouter') return { id: 'openrouter', npm: '@openrouter/ai-sdk-provider' }
  return { id: signer ?? 'oxfleet', npm: '@ai-sdk/openai-compatible' }
}

/** The part of OpenCode's config that gives it the model. */
function configureModel(model: Model, gatewayUrl: string, apiKey: string) {
  const { name, wire, images, reasoning, keptTokens, maxOutputTokens } = model
  const { id, npm } = providerOf(model)
  const entry = {
    id: model.id,
    tool_call: true,
    reasoning,
    modalities: { input: images ? ['text', 'image'] : ['text'], output: ['text'] },
    limit: { context: keptTokens + maxOutputTokens, input: keptTokens, output: maxOutputTokens },
    // Nothing is stored at the provider, so reasoning comes back with each request or is lost.
    ...(wire === 'responses' && reasoning && { options: { include: ['reasoning.encrypted_content'] } }),
  }
  const options = { baseURL: gatewayUrl, apiKey, headerTimeout: false, chunkTimeout: false }
  return {
    model: `${id}/${name}`,
    small_model: `${id}/${name}`,
    enabled_providers: [id],
    provider: { [id]: { npm, options, models: { [name]: entry } } },
    compaction: { reserved: 0 },
  }
}

/** What all the conversations in one server have in common. */
export interface Settings {
  gatewayUrl: string
  model: Assignment['model']
}

const DISABLED = [
  'MODELS_FETCH',
  'AUTOUPDATE',
  'LSP_DOWNLOAD',
  'DEFAULT_PLUGINS',
  'PROJECT_CONFIG',
  'CLAUDE_CODE',
  'EXTERNAL_SKILLS',
  'FFF',
]
const DENIED = ['question', 'webfetch', 'websearch', 'task', 'skill', 'external_directory']
/** Stands for the system prompt, which the plugin puts in its place. */
const PROMPT_MARK = '<oxfleet>'

/** An OpenCode that reads nothing of the user's and downloads nothing, once `state` is seeded. */
export const offlineEnv = (state: string): Env => ({
  HOME: join(state, 'home'),
  TMPDIR: join(state, 'tmp'),
  ...Object.fromEntries(
    ['config', 'data', 'cache', 'state'].map((name) => [`XDG_${name.toUpperCase()}_HOME`, join(state, name)]),
  ),
  ...Object.fromEntries(DISABLED.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
})

/** The same with one model, and with nothing that costs time or waits for a person. `more` adds to its config. */
export function leanEnv(
  { gatewayUrl, model }: Settings,
  state: string,
  apiKey: string,
  more: object = {},
): Env {
  const config = {
    ...configureModel(model, gatewayUrl, apiKey),
    ...{ autoupdate: false, share: 'disabled', snapshot: false, lsp: false, formatter: false },
    agent: { title: { disable: true } },
    // Every permission is either allowed or denied, so nothing ever waits for an answer.
    permission: { '*': 'allow', ...Object.fromEntries(DENIED.map((name) => [name, 'deny'])) },
    experimental: { continue_loop_on_deny: true },
    ...more,
  }
  return {
    ...offlineEnv(state),
    PATH: '/usr/bin:/bin',
    OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER: '1',
    // Without it, OpenCode lowers any limit to 32,000.
    OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX: String(model.maxOutputTokens),
    // An empty catalogue of models saves 200 MiB and a second of start-up.
    OPENCODE_MODELS_PATH: join(state, 'models.json'),
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
  }
}

/** A server that only thinks. Its own key opens nothing, so without the plugin no model could call a tool of OpenCode's own. */
export const serverEnv = (settings: Settings, state: string, bridgeUrl: string, password: string): Env => ({
  ...leanEnv(settings, state, 'none', {
    plugin: [pathToFileURL(join(state, 'plugin.mjs')).href],
    agent: { title: { disable: true }, build: { prompt: PROMPT_MARK } },
    // Our tools cut their own output. OpenCode would put the rest in a file that no computer has.
    tool_output: { max_lines: 1e6, max_bytes: 1e8 },
  }),
  OPENCODE_SERVER_PASSWORD: password,
  OXFLEET_BRIDGE_URL: bridgeUrl,
  OXFLEET_PROMPT_MARK: PROMPT_MARK,
})

export async function seedState(folder: string, owner: Owner | undefined): Promise<void> {
  for (const name of ['.', 'home', 'tmp', 'config', 'config/opencode', 'config/opencode/node_modules']) {
    await makeFolder(join(folder, name), owner)
  }
  await Promise.all([
    putFile(join(folder, 'models.json'), '{}'),
    putFile(
      join(folder, 'plugin.mjs'),
      await readFile(packagePath('dist/host/harnesses/opencode/plugin.js')),
    ),
    // These two make it believe that its plugin package is installed, which it would otherwise download.
    putFile(join(folder, 'config/opencode/.gitignore'), ''),
    putFile(
      join(folder, 'config/opencode/package-lock.json'),
      '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}',
    ),
  ])
}

import { join } from 'node:path'
import type { Assignment } from '../../../shared/contracts/host-protocol.ts'
import { shellQuote } from '../../../shared/text.ts'
import type { Env, Owner } from '../../sandbox/sandbox.ts'
import { makeFolder, putFile } from '../../workspace/folders.ts'
import type { Slot } from '../../workspace/slot.ts'
import { configureModel } from './provider.ts'

/** What all the conversations in one server have in common. */
export interface Settings {
  gatewayUrl: string
  mcpUrl: string
  model: Assignment['model']
  commandMs: number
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

/** `{file:…}` is read anew for each directory, which is how leases in one server get their own key and shell. */
function config({ gatewayUrl, mcpUrl, model }: Settings) {
  return {
    ...configureModel(model, gatewayUrl),
    autoupdate: false,
    share: 'disabled',
    snapshot: false,
    lsp: false,
    formatter: false,
    agent: { title: { disable: true } },
    shell: '{file:../shell-path}',
    instructions: ['{file:../instructions-path}'],
    // Every permission is either allowed or denied, so nothing ever waits for an answer.
    permission: { '*': 'allow', ...Object.fromEntries(DENIED.map((name) => [name, 'deny'])) },
    experimental: { continue_loop_on_deny: true },
    mcp: {
      oxfleet: {
        type: 'remote',
        url: mcpUrl,
        oauth: false,
        headers: { authorization: 'Bearer {file:../key}' },
      },
    },
  }
}

/** An OpenCode that reads nothing of the user's and downloads nothing, once `state` is seeded. */
export const offlineEnv = (state: string): Env => ({
  HOME: join(state, 'home'),
  TMPDIR: join(state, 'tmp'),
  ...Object.fromEntries(
    ['config', 'data', 'cache', 'state'].map((name) => [`XDG_${name.toUpperCase()}_HOME`, join(state, name)]),
  ),
  ...Object.fromEntries(DISABLED.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
  OPENCODE_PURE: '1',
})

/** `state` and `bin` are as the server sees them. */
export function serverEnv(settings: Settings, state: string, bin: string, password: string): Env {
  return {
    ...offlineEnv(state),
    PATH: `${join(state, 'bin')}:${bin}:/usr/bin:/bin`,
    OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER: '1',
    OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS: String(Math.ceil(settings.commandMs)),
    // Without it, OpenCode lowers any limit to 32,000.
    OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX: String(settings.model.maxOutputTokens),
    // An empty catalogue of models saves 200 MiB and a second of start-up.
    OPENCODE_MODELS_PATH: join(state, 'models.json'),
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config(settings)),
    OPENCODE_SERVER_PASSWORD: password,
  }
}

export async function seedState(folder: string, owner: Owner | undefined): Promise<void> {
  for (const name of [
    '.',
    'home',
    'tmp',
    'bin',
    'config',
    'config/opencode',
    'config/opencode/node_modules',
  ]) {
    await makeFolder(join(folder, name), owner)
  }
  await Promise.all([
    putFile(join(folder, 'models.json'), '{}'),
    // These two make it believe that its plugin package is installed, which it would otherwise download.
    putFile(join(folder, 'config/opencode/.gitignore'), ''),
    putFile(
      join(folder, 'config/opencode/package-lock.json'),
      '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}',
    ),
    // When a lease's shell is missing, OpenCode falls back on the first bash on its PATH. This one refuses.
    putFile(
      join(folder, 'bin/bash'),
      '#!/bin/sh\necho "This workspace has no shell." >&2\nexit 126\n',
      0o755,
    ),
  ])
}

/** OpenCode's directory holds nothing but `repo`, so a command there that does not name it is meant for the clone. */
const ENTER_CLONE = `case " $2 " in
  *[!A-Za-z0-9_./-]repo[!A-Za-z0-9_.-]* | *./repo*) ;;
  *) [ ! . -ef "\${0%/*}/ws" ] || cd ./repo ;;
esac`

/** Writes what `config` refers to. `confinement` is the command that each shell command of this lease runs under. */
export async function seedSlot(
  slot: Slot,
  { gatewayKey: key, secrets }: Assignment,
  agentsMd: string,
  confinement: string[] | undefined,
): Promise<void> {
  const inside = (name: string) => join(slot.inside.folder, name)
  // `env -i` comes first, because the sandbox's own first process can be inspected from inside it.
  const clean = [
    '/usr/bin/env',
    '-i',
    ...Object.entries({ ...slot.env, ...secrets.harness }).map(([name, value]) => `${name}=${value}`),
  ]
  const start = confinement
    ? `${[...clean, ...confinement].map(shellQuote).join(' ')} --chdir "$(pwd)" --`
    : `${clean.map(shellQuote).join(' ')} OXFLEET_WORKSPACE="$OXFLEET_WORKSPACE"`
  const instructions = [
    `The git repository is in ${inside('ws/repo')}, which is \`repo/\` in your working directory. Only files in it can be changed.`,
    'Paths in the task are relative to the repository: prefix them with `repo/`, and run commands with `workdir` set to `repo`.',
    'You work unattended, and nobody reads your messages until you have finished. To ask something, use the ask tool. Whatever you leave uncommitted is committed for you. Do not push.',
    agentsMd && `The repository's AGENTS.md:\n\n${agentsMd}`,
  ]
  await Promise.all([
    putFile(join(slot.folder, 'key'), key),
    putFile(join(slot.folder, 'bash'), `#!/bin/sh\n${ENTER_CLONE}\nexec ${start} bash "$@"\n`, 0o755),
    putFile(join(slot.folder, 'shell-path'), inside('bash')),
    putFile(join(slot.folder, 'instructions.md'), instructions.join('\n')),
    putFile(join(slot.folder, 'instructions-path'), inside('instructions.md')),
  ])
}

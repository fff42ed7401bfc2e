import { dirname } from 'node:path'
import { findProgram } from '../../cli/services/programs.ts'
import { findOpenCode } from '../../host/harnesses/opencode/binary.ts'
import { seedState, serverEnv } from '../../host/harnesses/opencode/settings.ts'
import { pause } from '../../shared/timing.ts'
import { PROVIDER_KEY } from '../../test/support/provider.ts'

export const TURNS = 4

export const promptsFor = (count) => Array.from({ length: count }, (_, n) => `Task ${n}`)

/** Write a file, run a command, commit, and finish, at 1 s a turn. `clone` is where the clone lies for the harness. */
export const scriptIn =
  (clone) =>
  async ({ prompt, turn }) => {
    await pause(1000)
    const calls = [
      ['write', { filePath: `${clone}/result`, content: /Task \d+/.exec(prompt)[0] }],
      ['bash', { command: 'cat result', workdir: clone }],
      ['bash', { command: 'git add result && git commit -qm Work', workdir: clone }],
    ]
    return turn < TURNS ? { calls: [calls[turn - 1]] } : { text: 'All done. <promise>COMPLETE</promise>' }
  }

/** The environment of an OpenCode with Oxfleet's lean settings, that talks straight to the provider. */
export async function plainOpenCode(provider, state) {
  const ripgrep = await findProgram('ripgrep', { env: process.env, notify: console.log })
  const id = 'provider/test-model'
  const model = { name: id, id, wire: 'chat', keptTokens: 199_000, maxOutputTokens: 1000 }
  await seedState(state, undefined)
  const env = serverEnv({ gatewayUrl: provider.baseUrl, commandMs: 60_000, model }, state, '', '')
  const { shell, instructions, mcp, ...config } = JSON.parse(env.OPENCODE_CONFIG_CONTENT)
  config.provider.oxfleet.options.apiKey = PROVIDER_KEY
  return {
    ...env,
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
    PATH: [dirname(findOpenCode()), dirname(ripgrep.path), '/usr/bin', '/bin'].join(':'),
    ...{ GIT_AUTHOR_NAME: 'Bench', GIT_AUTHOR_EMAIL: 'bench@localhost' },
    ...{ GIT_COMMITTER_NAME: 'Bench', GIT_COMMITTER_EMAIL: 'bench@localhost' },
  }
}

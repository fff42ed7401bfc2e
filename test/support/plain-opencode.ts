import { dirname } from 'node:path'
import { findProgram } from '../../cli/services/programs.ts'
import { findOpenCode } from '../../host/harnesses/opencode/server-pool.ts'
import { leanEnv, seedState } from '../../host/harnesses/opencode/settings.ts'
import { PROVIDER_KEY } from './provider.ts'

/** The environment of an OpenCode with its own tools and Oxfleet's lean settings, that talks straight to the provider. */
export async function plainOpenCode(provider, state, { id = 'provider/test-model', wire = 'chat' } = {}) {
  const ripgrep = await findProgram('ripgrep', { env: process.env, notify: console.log })
  const model = { name: id, id, wire, keptTokens: 199_000, maxOutputTokens: 30_000 }
  await seedState(state, undefined)
  return {
    ...leanEnv({ gatewayUrl: provider.baseUrl, model }, state, PROVIDER_KEY),
    OPENCODE_PURE: '1',
    PATH: [dirname(findOpenCode()), dirname(ripgrep.path), '/usr/bin', '/bin'].join(':'),
    ...{ GIT_AUTHOR_NAME: 'Bench', GIT_AUTHOR_EMAIL: 'bench@localhost' },
    ...{ GIT_COMMITTER_NAME: 'Bench', GIT_COMMITTER_EMAIL: 'bench@localhost' },
  }
}

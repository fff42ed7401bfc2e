import { existsSync, readFileSync } from 'node:fs'
import { mkdtemp, rm, symlink } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { packagePath } from '../../shared/runtime/package-root.ts'
import { startStandIn } from './providers/stand-in.ts'

const INSTALLED = packagePath('test/harnesses/programs/node_modules/.bin')
/** `npm ci --prefix test/harnesses/programs` installs them. The developer's own are never run. */
export const hasPrograms = existsSync(INSTALLED)
export const programOf = (name) => join(INSTALLED, name)

const call = (name, input) => ({ calls: [[name, input]] })
const TINY_AGENT = readFileSync(packagePath('test/support/tiny-agent.mjs'), 'utf8')

/** Each harness's profile, and the replies by which a model works its tools. */
export const SPEAKERS = {
  opencode: {
    profile: { harness: 'opencode', model: 'sonnet' },
    bash: (command) => call('bash', { command }),
    fleet: (name, input) => call(`oxfleet_${name}`, input),
    plan: (content) => call('todowrite', { todos: [{ content, status: 'pending', priority: 'high' }] }),
  },
  codex: {
    profile: { harness: 'codex', model: 'gpt' },
    bash: (cmd, more) => call('exec_command', { cmd, yield_time_ms: 30_000, ...more }),
    fleet: (name, input) => call(`oxfleet_${name}`, input),
    plan: (step) => call('update_plan', { plan: [{ step, status: 'pending' }] }),
  },
  claude: {
    profile: { harness: 'claude', model: 'sonnet' },
    bash: (command) => call('Bash', { command }),
    fleet: (name, input) => call(`mcp__oxfleet__${name}`, input),
    plan: (subject) => call('TaskCreate', { subject, description: subject }),
  },
  command: {
    profile: { harness: 'command', model: 'gpt', command: ['node', '--input-type=module', '-e', TINY_AGENT] },
    bash: (command) => call('bash', { command }),
    fleet: call,
  },
}

/** Whose request it is. */
export const harnessOf = ({ tools }) =>
  Object.entries({ codex: 'exec_command', claude: 'Bash', opencode: 'bash' }).find(([, tool]) =>
    tools.includes(tool),
  )?.[0]

const MODELS = {
  anthropic: { sonnet: { id: 'claude-sonnet-4-6', maxOutputTokens: 4000 } },
  openai: {
    gpt: { id: 'gpt-5.4', maxOutputTokens: 4000 },
    scripting: { id: 'gpt-6-sol', maxOutputTokens: 4000 },
  },
}

/** The stand-ins for Anthropic and OpenAI, `each` times, under one script, and a PATH that has both programs. */
export async function startHarnessKit(each = 1) {
  const bin = await mkdtemp(join(tmpdir(), 'oxfleet-harnesses-'))
  for (const name of ['codex', 'claude']) await symlink(programOf(name), join(bin, name))
  const kit = {
    script: () => ({ text: 'Done.' }),
    requests: [],
    providers: [],
    lanes: [],
    env: { PATH: [bin, process.env.PATH].join(delimiter) },
    faults: () => kit.providers.flatMap(({ faults }) => faults.splice(0)),
    billUsd: () => kit.providers.reduce((sum, { billUsd }) => sum + billUsd, 0),
    close: () => Promise.all([...kit.providers.map(({ stop }) => stop()), rm(bin, { recursive: true })]),
  }
  for (const [preset, models] of Object.entries(MODELS)) {
    for (let n = 1; n <= each; n++) {
      const name = `${preset}-${n}`
      const provider = await startStandIn(preset, (request) => {
        kit.requests.push(Object.assign(request, { lane: name, said: request.users.join('\n') }))
        return kit.script(request)
      })
      kit.providers.push(provider)
      kit.lanes.push({ name, preset, baseUrl: provider.baseUrl, apiKeyEnv: 'TEST_PROVIDER_KEY', models })
    }
  }
  return kit
}

/** A script that gives one reply for each result so far, and then says that it is done. A reply may be a function of the request. */
export const steps =
  (...replies) =>
  (request) => {
    const reply = replies[request.results.length] ?? { text: 'All done.' }
    return typeof reply === 'function' ? reply(request) : reply
  }

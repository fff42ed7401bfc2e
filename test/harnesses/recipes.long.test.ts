import { readFileSync } from 'node:fs'
import { mkdir, mkdtemp, writeFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { hangUp, listen } from '../../shared/http/server.ts'
import { packagePath } from '../../shared/runtime/package-root.ts'
import { sh, TOKEN } from '../support/api.ts'
import { hasPrograms, programOf, SPEAKERS, startHarnessKit, steps } from '../support/harnesses.ts'
import { registerPeer } from '../support/peer.ts'
import { OXFLEET } from '../support/processes.ts'
import { startFleet } from '../support/project.ts'
import { PROVIDER_KEY } from '../support/provider.ts'

const EXAMPLES = [
  ...readFileSync(packagePath('docs/agents.md'), 'utf8').matchAll(/^```sh\n(.*?)^```$/gms),
].map(([, text]) => text)
const CLIENTS = {
  codex: {
    ask: 'codex exec -c mcp_servers.oxfleet.required=true --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox "Have a file written"',
    call: (server, tool, input) => ({ calls: [[tool, input, `mcp__${server.replace('-', '_')}`]] }),
  },
  claude: {
    ask: 'claude -p "Have a file written" --allowedTools mcp__oxfleet',
    call: (server, tool, input) => ({ calls: [[`mcp__${server}__${tool}`, input]] }),
  },
}
/** Each client puts words of its own around a result. */
const jsonIn = (result) => JSON.parse(/\{.*\}/s.exec(result)[0])

let kit, fleet, proxyUrl
const proxy = createServer((_, outgoing) => outgoing.writeHead(403).end())

/** Runs a script as a user whose Codex and Claude Code have the stand-ins for their providers, and no way out. */
async function runAsUser(script, cwd, more = {}) {
  const HOME = await mkdtemp(join(fleet.folder, 'home-'))
  const [anthropic, openai] = kit.providers
  await mkdir(join(HOME, '.codex'))
  await writeFile(
    join(HOME, '.codex/config.toml'),
    `model = "gpt-5.4"
model_provider = "own"
web_search = "disabled"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }
model_providers.own = { name = "own", base_url = "${openai.baseUrl}", env_key = "ANTHROPIC_API_KEY" }
`,
  )
  await writeFile(join(HOME, '.gitconfig'), '[user]\nname = Peer\nemail = peer@localhost\n')
  await writeFile(join(HOME, 'oxfleet'), `#!/bin/sh\nexec node "${OXFLEET}" "$@"\n`, { mode: 0o755 })
  const env = {
    ...{
      HOME,
      PATH: [HOME, dirname(programOf('codex')), dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
    },
    ...{
      HTTPS_PROXY: proxyUrl,
      HTTP_PROXY: proxyUrl,
      NO_PROXY: '127.0.0.1',
      ANTHROPIC_MODEL: 'claude-sonnet-4-6',
    },
    ...{ ANTHROPIC_BASE_URL: new URL(anthropic.baseUrl).origin, ANTHROPIC_API_KEY: PROVIDER_KEY },
    // A busy machine may take longer to connect than it would wait.
    ...{ MCP_CONNECTION_NONBLOCKING: '0', MCP_CONNECT_TIMEOUT_MS: '120000', MCP_TIMEOUT: '120000' },
    ...{ CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', ...more },
  }
  return execa('sh', ['-ec', script], { cwd, env, extendEnv: false, stdin: 'ignore', timeout: 240_000 })
}

describe.skipIf(!hasPrograms)("the manual's recipe", () => {
  beforeAll(async () => {
    ;[kit, fleet, proxyUrl] = await Promise.all([startHarnessKit(), startFleet(), listen(proxy)])
    await writeFile(join(fleet.folder, '.env'), `OXFLEET_TOKEN=${TOKEN}\n`)
  })
  afterAll(() => Promise.all([fleet.close(), kit.close(), hangUp(proxy)]))

  describe.each(Object.keys(CLIENTS))('for %s', (name) => {
    const { ask, call } = CLIENTS[name]
    const [asOperator, asPeer] = EXAMPLES.filter((text) => text.includes(`${name} mcp add`))

    it('lets it dispatch a task as the operator, and see that end', async () => {
      const request = {
        repository: fleet.repo.path,
        idempotencyKey: name,
        tasks: [sh(name, 'echo made > file')],
      }
      kit.script = ({ results }) => {
        if (results.length === 0) return call('oxfleet', 'dispatch', request)
        const { finishedAt, state } = jsonIn(results.at(-1)).dispatch ?? {}
        return finishedAt || results.length > 8
          ? { text: `It is ${state}.` }
          : call('oxfleet', 'status', { dispatchId: jsonIn(results[0]).id, waitSeconds: 30 })
      }
      expect((await runAsUser(asOperator + ask, fleet.folder)).stdout).toContain('It is completed.')
      expect(fleet.repo.branches().filter((branch) => branch.includes(name))).toHaveLength(1)
    })

    it('lets it claim, work and return a task as a peer', async () => {
      const { api, repo, folder } = fleet
      const { token } = await registerPeer(fleet, name)
      const { id } = await api.dispatch({
        tasks: [{ prompt: 'Write a file', forPeers: true, validate: ['test -s file'] }],
      })
      const mcp = (tool, input) => call('oxfleet-peer', tool, input)
      kit.script = steps(
        mcp('list_tasks', {}),
        ({ results }) => mcp('claim', { childId: jsonIn(results[0]).items[0].childId }),
        ({ results }) => {
          const [fetch, upload] = jsonIn(results[1])
            .instructions.split('\n')
            .filter((line) => line.startsWith('git '))
          return SPEAKERS[name].bash(
            `${fetch}; echo ${name} > file; git add file; git commit -qm Work; echo "at $(git rev-parse HEAD)"; ${upload}`,
          )
        },
        ({ results }) => {
          const { leaseId, packet, packetDigest } = jsonIn(results[1])
          const terms = {
            leaseId,
            packetDigest,
            workspace: packet.evidenceBoundary.workspace,
            effects: packet.authority.effects,
          }
          return mcp('return_result', {
            ...terms,
            ...jsonIn(results[2]),
            summary: 'Written.',
            commit: /^at (\w{40})/m.exec(results[2])[1],
          })
        },
      )
      await runAsUser(asPeer, await mkdtemp(join(folder, 'peer-')), {
        OXFLEET_URL: api.url,
        OXFLEET_TOKEN: token,
      })
      expect(jsonIn(kit.requests.at(-1).results[3])).toHaveProperty('leaseId')
      expect(repo.read((await api.finished(id)).child, 'file')).toBe(name)
    })
  })
})

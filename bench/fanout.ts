import assert from 'node:assert/strict'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { findProgram } from '../cli/services/programs.ts'
import { findOpenCode } from '../host/harnesses/opencode/binary.ts'
import { seedState, serverEnv } from '../host/harnesses/opencode/settings.ts'
import { allowedEnv } from '../host/sandbox/environment.ts'
import { pause } from '../shared/timing.ts'
import { hasSandbox, startFleet } from '../test/support/project.ts'
import { bash, PROVIDER_KEY, turns, write } from '../test/support/provider.ts'
import { median, seconds, spread, target } from './figures.ts'

const TASKS = 15
const RUNS = 3
const prompts = Array.from({ length: TASKS }, (_, n) => `Task ${n}`)

export async function fanout() {
  console.log(
    `fanout: ${TASKS} OpenCode tasks, four turns of 1 s, ${hasSandbox ? 'sandboxed' : 'with no sandbox'}`,
  )
  const fleet = await startFleet({ config: { budgets: { chatConcurrency: TASKS } } })
  fleet.provider.script = async (request) => {
    await pause(1000)
    return turns(
      write('result', request.prompt),
      bash('cat result'),
      bash('git add result && git commit -qm Work'),
    )(request)
  }
  const [ours, plain] = [[], []]
  try {
    for (let run = 0; run < RUNS; run++) {
      ours.push(await timeOxfleet(fleet))
      plain.push(await timePlain(fleet, run))
    }
    assert.equal(fleet.provider.requests.length, 2 * RUNS * TASKS * 4)
  } finally {
    await fleet.close()
  }
  const ratio = median(ours) / median(plain)
  console.log(`  Oxfleet, from dispatch to last branch: ${spread(ours)}`)
  console.log(`  ${TASKS} plain "opencode run" processes: ${spread(plain)}`)
  target(`ratio ${ratio.toFixed(2)}, at most 0.5`, ratio <= 0.5)
}

/** Each dispatch starts an OpenCode server of its own, so every run pays for a cold start. */
async function timeOxfleet({ api, repo }) {
  let id
  const taken = await seconds(async () => {
    id = (await api.run({ tasks: prompts.map((prompt) => ({ prompt })) })).dispatch.id
  })
  assert.deepEqual(
    (await api.children(id)).map((child) => repo.read(child, 'result')),
    prompts,
  )
  return taken
}

/**
 * The same OpenCode with the same lean settings, straight to the provider. Its clones are made before the clock
 * starts.
 */
async function timePlain({ folder, repo, provider }, run) {
  const ripgrep = await findProgram('ripgrep', { env: process.env, notify: console.log })
  const settings = {
    gatewayUrl: provider.baseUrl,
    commandMs: 60_000,
    model: { name: 'provider/test-model', contextTokens: 200_000, maxOutputTokens: 1000 },
  }
  const starts = []
  for (const [n, prompt] of prompts.entries()) {
    const [cwd, state] = ['work', 'state'].map((name) => join(folder, `plain-${run}-${n}`, name))
    await seedState(state, undefined)
    repo.git('clone', '--quiet', '.', join(cwd, 'repo'))
    const env = {
      ...serverEnv(settings, state, '', ''),
      ...allowedEnv({}, [dirname(ripgrep.path), '/usr/bin', '/bin']),
    }
    const { shell, instructions, mcp, ...config } = JSON.parse(env.OPENCODE_CONFIG_CONTENT)
    config.provider.oxfleet.options.apiKey = PROVIDER_KEY
    env.OPENCODE_CONFIG_CONTENT = JSON.stringify(config)
    starts.push(async () => {
      await execa(findOpenCode(), ['run', '--format', 'json'], {
        cwd,
        env,
        extendEnv: false,
        input: prompt,
        timeout: 300_000,
      })
      assert.equal(repo.git('-C', join(cwd, 'repo'), 'show', 'HEAD:result'), prompt)
    })
  }
  return seconds(() => Promise.all(starts.map((start) => start())))
}

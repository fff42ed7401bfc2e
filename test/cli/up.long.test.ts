import { readFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { sh } from '../support/api.ts'
import { askModel } from '../support/ask-model.ts'
import { processesWith, startProcess } from '../support/processes.ts'
import { makeProject } from '../support/project.ts'
import { FIVE_STEPS, sixTurns } from '../support/six-turns.ts'
import { gate, until } from '../support/until.ts'

async function project(options) {
  const made = await makeProject(options)
  onTestFinished(made.close)
  return made
}

async function unconfigured(env) {
  const made = await project({ env })
  await rm(join(made.folder, 'oxfleet.yaml'))
  return made.up()
}

const serversOf = ({ dataDir }) =>
  ['postgres', 'redis'].map(
    (name) => JSON.parse(readFileSync(join(dataDir, name, 'server.json'), 'utf8')).pid,
  )

describe('oxfleet up', () => {
  it('with no config and no key works the sample once, and Ctrl-C stops all that it started', async () => {
    const fleet = await unconfigured()
    await fleet.server.printed(/completed: 15 completed.*15 landed.*For real work/s)
    const { items } = await fleet.api.get('/fleet/usage')
    expect(items.filter(({ movedHere }) => movedHere > 0).length).toBeGreaterThan(0)
    expect(fleet.server.stdout).toMatch(/Lanes +scripted-metered \(scripted-demo\)/)
    const [dispatch] = (await fleet.api.get('/chat/dispatches')).items
    const children = await fleet.api.children(dispatch.id)
    // A request that keeps meeting the flaky lane's errors also sends it a tiny one, which is no turn.
    const isTurn = ({ outcome, inputTokens }) => outcome === 'succeeded' && inputTokens > 100
    for (const { id } of children)
      expect((await fleet.api.get(`/chat/children/${id}/requests`)).items.filter(isTurn)).toHaveLength(4)
    const last = children.at(-1)
    expect(last.result.summary).toMatch(/^\[scripted\]/)
    const test = (branch) =>
      startProcess(
        [
          'sh',
          '-c',
          `git clone -q -b ${branch} .oxfleet/sample copy && cd copy && node test/report.test.js; s=$?; rm -rf ../copy; exit $s`,
        ],
        { cwd: fleet.folder },
      ).ended
    expect([(await test('main')).code, (await test(last.result.branch)).code]).toEqual([0, 0])
    expect((await fleet.api.tryDispatch({ tasks: [{ prompt: 'Real work' }] })).body.detail).toContain(
      'OPENROUTER_API_KEY',
    )

    const pids = serversOf(fleet)
    expect((await fleet.server.stop('SIGINT')).code).toBe(0)
    for (const pid of pids) expect(() => process.kill(pid, 0)).toThrow('ESRCH')
    await fleet.up()
    await fleet.server.printed(/For real work/)
    expect((await fleet.api.get('/chat/dispatches')).items).toHaveLength(1)
  })

  it('with only OPENROUTER_API_KEY has a lane for the default model, and dispatches nothing', async () => {
    const { api, cli } = await unconfigured({ OPENROUTER_API_KEY: 'never-sent-anywhere' })
    expect((await api.get('/fleet/lanes')).items).toMatchObject([
      { name: 'openrouter', models: ['stealth/ox-alpha'] },
    ])
    expect((await api.get('/chat/dispatches')).items).toEqual([])
    expect(await cli('up', '--port', '0')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('data folder'),
    })
    const busy = await cli('up', '--data', 'other', '--port', new URL(api.url).port)
    expect(busy).toMatchObject({ code: 2, stderr: expect.stringContaining('it is in use') })
  })

  it('starts its own Postgres and Redis again when they die, and goes on', async () => {
    const fleet = await (await project()).up()
    const release = gate()
    fleet.provider.script = () => release.opened
    const { id } = await fleet.api.dispatch({ tasks: [sh('a', `${askModel('a')} > a`)] })
    await until(() => fleet.provider.requests.length > 0)
    for (const pid of serversOf(fleet)) process.kill(pid, 'SIGKILL')
    release.open({ text: 'Yes' })
    expect((await fleet.api.finished(id)).child).toMatchObject({ state: 'completed', generation: 1 })
    expect(fleet.server.stderr).toMatch(/Postgres has ended/)
  })

  it.each([
    ['SIGKILL', {}],
    ['SIGKILL', { sandbox: 'none' }],
    ['SIGINT', {}],
  ])(
    'after %s, with %o, is started again and finishes the dispatch, leaving no orphan',
    async (signal, config) => {
      const fleet = await (await project({ config: { ...config, recovery: { checkpointSeconds: 0 } } })).up()
      const env = { OXFLEET_WORKSPACE: `${fleet.folder}-of-another-fleet/.oxfleet` }
      const bystander = startProcess(['sleep', '900'], { env })
      onTestFinished(() => bystander.stop())
      const model = sixTurns(fleet.provider)
      const orphan = `sleep 6${process.pid}`
      const detach = `node -e 'require("child_process").spawn("sleep", ["6${process.pid}"], { detached: true, stdio: "ignore" })'`
      const tasks = [
        { prompt: 'Count' },
        sh('parent', `[ $OXFLEET_GENERATION != 1 ] || ${detach}; touch file`),
      ]
      const { id } = await fleet.api.dispatch({ tasks })
      const [{ id: childId }] = await fleet.api.children(id)
      await until(async () => (await fleet.api.get(`/chat/children/${childId}/diff`)).includes('step 2'))
      await until(() => model.turnsOf('Count').includes(3) && processesWith(orphan).length > 0)

      await fleet.server.stop(signal)
      model.release()
      await fleet.up()
      const { dispatch, child } = await fleet.api.finished(id)
      const { stdout: log } = await fleet.cli('logs', child.id)
      expect([dispatch.state, fleet.repo.read(child, 'steps')], log).toEqual(['completed', FIVE_STEPS])
      expect(model.turnsOf('Count')).toEqual([1, 2, 3, 3, 4, 5, 6])
      expect([...processesWith(orphan), ...(await fleet.leftovers())]).toEqual([])
      expect(bystander.hasEnded).toBe(false)
    },
  )
})

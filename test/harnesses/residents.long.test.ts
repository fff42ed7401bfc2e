import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { harnessOf, hasPrograms, SPEAKERS, startHarnessKit, steps } from '../support/harnesses.ts'
import { hasSandbox, startFleet } from '../support/project.ts'
import { gate, until } from '../support/until.ts'

const NAMES = ['opencode', 'codex', 'claude']
const { codex, claude } = SPEAKERS

let kit, fleet, api, repo
const configure = (more) => ({
  ...{ model: 'sonnet', lanes: kit.lanes, recovery: { checkpointSeconds: 0 }, ...more },
  profiles: [
    ...NAMES.map((name) => ({ name, ...SPEAKERS[name].profile })),
    { name: 'first', ...codex.profile, maxRetries: 1, fallbackProfile: 'claude' },
    { name: 'scripting', ...codex.profile, model: 'scripting', maxRetries: 0 },
    { name: 'impatient', ...codex.profile, silenceSeconds: 4 },
  ],
})
const run = async (profile, more) => (await api.run({ tasks: [{ prompt: 'Work', profile, ...more }] })).child

describe.skipIf(!hasPrograms)('Codex and Claude Code', () => {
  beforeAll(async () => {
    kit = await startHarnessKit()
    fleet = await startFleet({
      config: configure({ budgets: { chatConcurrencyMax: 15 }, limits: { memoryMb: 600 } }),
      env: kit.env,
    })
    ;({ api, repo } = fleet)
  })
  afterAll(() => fleet.close().then(kit.close))
  afterEach(() => {
    kit.requests.length = 0
    expect(kit.faults()).toEqual([])
  })

  it('work five tasks each beside five of OpenCode, review each other, and land all 15', async () => {
    const reviews = []
    kit.script = (request) => {
      const { bash, fleet } = SPEAKERS[harnessOf(request)]
      const [, file] = /Write (\w+-\d)/.exec(request.said)
      if (!request.said.includes('Review a change'))
        return steps(bash(`echo ${harnessOf(request)} > ${file}`))(request)
      if (request.results.length === 0) reviews.push([file.split('-')[0], harnessOf(request)])
      return steps(fleet('review', { verdict: 'approve' }))(request)
    }
    repo.git('switch', '--detach')
    const files = NAMES.flatMap((name) => [1, 2, 3, 4, 5].map((n) => `${name}-${n}`))
    const tasks = files.map((id) => ({
      id,
      prompt: `Write ${id}`,
      profile: id.split('-')[0],
      validate: [`test -s ${id}`],
    }))
    const { id } = await api.dispatch({
      tasks,
      concurrency: 15,
      costCeilingUsd: 20,
      land: true,
      baseRef: 'main',
      review: { profile: ['claude', 'codex'] },
    })
    await api.finished(id)
    await until(
      async () => (await api.children(id)).filter(({ landing }) => landing?.state === 'landed').length === 15,
    )
    expect(files.map((file) => repo.git('show', `main:${file}`))).toEqual(
      files.map((file) => file.split('-')[0]),
    )
    expect(reviews.toSorted()).toEqual(
      NAMES.toSorted().flatMap((name) => Array(5).fill([name, name === 'claude' ? 'codex' : 'claude'])),
    )
  })

  it('hand a task on to a fallbackProfile, with a fresh conversation on the same files', async () => {
    const scripts = {
      codex: steps(codex.bash('echo half > file'), { status: 400, message: 'No more' }),
      claude: steps(claude.bash('echo whole >> file')),
    }
    kit.script = (request) => scripts[harnessOf(request)](request)
    const child = await run('first')
    expect([child.profile, repo.read(child, 'file')]).toEqual(['claude', 'half\nwhole'])
    expect(kit.requests.at(-1).said).toMatch(/Work\n.*not accepted.*No more/s)
  })

  it('take no checkpoint while Codex asks the model with a command still running, and do not take that wait for silence', async () => {
    const end = gate()
    const command = 'echo half > file; sleep 8; echo whole >> file'
    const poll = ({ results: [first] }) => ({
      calls: [
        ['write_stdin', { session_id: Number(/session ID (\d+)/.exec(first)[1]), yield_time_ms: 30_000 }],
      ],
    })
    kit.script = steps(codex.bash(command, { yield_time_ms: 250 }), poll, () =>
      end.opened.then(() => ({ text: 'Done.' })),
    )
    const { id } = await api.dispatch({ tasks: [{ prompt: 'Work', profile: 'impatient' }] })
    const [child] = await api.childrenWhen(id, ([{ checkpoint }]) => checkpoint)
    expect(await api.get(`/chat/children/${child.id}/diff`)).toContain('+whole')
    end.open()
    expect((await api.finished(id)).child.state).toBe('completed')
  })

  it('let Codex remove files by force, and tell it of a command that it would leave half done', async () => {
    const poll = ({ results: [first] }) => ({
      calls: [
        ['write_stdin', { session_id: Number(/session ID (\d+)/.exec(first)[1]), yield_time_ms: 30_000 }],
      ],
    })
    kit.script = steps(
      codex.bash('rm -rf d* && echo half > file; sleep 3; echo whole >> file', { yield_time_ms: 250 }),
      (request) => (request.said.includes('still running') ? poll(request) : { text: 'Done.' }),
    )
    expect(repo.read(await run('codex'), 'file')).toBe('half\nwhole')
  })

  it("take no checkpoint between two commands of a script of Codex's, and see a loop of scripts", async () => {
    const exec = (input) => ({ calls: [['exec', input]] })
    const append = (word) => `await tools.exec_command({ cmd: 'echo ${word} >> file' })`
    const [end, nap] = [gate(), 'await new Promise((wake) => setTimeout(wake, 4000))']
    kit.script = steps(
      exec(`// @exec: {"yield_time_ms": 1000}\n${append('half')}; ${nap}; ${append('whole')}`),
      { calls: [['wait', { cell_id: '1', yield_time_ms: 30_000 }]] },
      () => end.opened.then(() => ({ text: 'Done.' })),
    )
    const { id } = await api.dispatch({ tasks: [{ prompt: 'Work', profile: 'scripting' }] })
    const [child] = await api.childrenWhen(id, ([{ checkpoint }]) => checkpoint)
    expect(await api.get(`/chat/children/${child.id}/diff`)).toContain('+whole')
    end.open()
    await api.finished(id)

    const again = exec(`text(await tools.exec_command({ cmd: 'echo again' }))`)
    kit.script = ({ results }) => (results.length < 25 ? again : { text: 'Done.' })
    expect((await run('scripting')).error.code).toBe('harness_looping')
  })

  it('edit with their own tools', async () => {
    const patch = "apply_patch <<'END'\n*** Begin Patch\n*** Add File: file\n+patched\n*** End Patch\nEND"
    kit.script = steps(codex.bash(patch))
    expect(repo.read(await run('codex'), 'file')).toBe('patched')
    kit.script = steps({ calls: [['Write', { file_path: 'file', content: 'written' }]] })
    expect(repo.read(await run('claude'), 'file')).toBe('written')
  })

  it.skipIf(!hasSandbox).each(['codex', 'claude'])(
    'start %s again when its computer passes a limit, and tell it why',
    async (name) => {
      const { bash } = SPEAKERS[name]
      const hog = bash(
        `echo once >> file; sleep 1; node -e 'globalThis.all = Buffer.alloc(8e8, 1); setTimeout(() => {}, 60000)'`,
      )
      kit.script = ({ said }) => (said.includes('limits.memoryMb') ? { text: 'Sorry.' } : hog)
      const child = await run(name)
      expect([child.generation, child.result.summary, repo.read(child, 'file')]).toEqual([
        1,
        'Sorry.',
        'once',
      ])
    },
  )

  it('work without a sandbox too', async () => {
    const own = await startFleet({ config: configure({ sandbox: 'none' }), env: kit.env })
    onTestFinished(own.close)
    kit.script = (request) =>
      steps(
        SPEAKERS[harnessOf(request)].bash('echo 1 > file'),
        SPEAKERS[harnessOf(request)].bash('echo 2 >> file'),
      )(request)
    const { children } = await own.api.run({
      tasks: ['codex', 'claude'].map((profile) => ({ prompt: 'Work', profile })),
    })
    expect(children.map((child) => own.repo.read(child, 'file'))).toEqual(['1\n2', '1\n2'])
    expect(await own.leftovers()).toEqual([])
  })
})

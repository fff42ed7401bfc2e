import { lstat, mkdir, readFile, rm, symlink, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { HARNESSES } from '../../shared/contracts/harnesses.ts'
import { packagePath } from '../../shared/runtime/package-root.ts'
import { harnessOf, hasPrograms, programOf, SPEAKERS, startHarnessKit, steps } from '../support/harnesses.ts'
import { startNewcomer } from '../support/newcomer.ts'
import { startFleet } from '../support/project.ts'

it('tests the versions that it asks for', async () => {
  const { dependencies } = JSON.parse(await readFile(packagePath('test/harnesses/programs/package.json')))
  const wanted = Object.values(HARNESSES).flatMap(({ install }) =>
    install ? [[install.name, install.version]] : [],
  )
  expect(dependencies).toEqual(Object.fromEntries(wanted))
})

describe.skipIf(!hasPrograms)('choosing a harness', () => {
  it('is offered by init, checked by doctor, and needs no entry in the config', async () => {
    const { repo, env, cli, edit, readConfig, standIns } = await startNewcomer(['anthropic'])
    env.PATH = `${dirname(programOf('claude'))}:${process.env.PATH}`
    const init = (...more) => cli(['init', '--model', 'claude-sonnet-4-6', ...more])
    expect((await init('--harness', 'codex')).stderr).toMatch(/Codex speaks only the responses format/)
    expect((await init()).stdout).toContain('Found Claude Code. `oxfleet run --harness claude`')
    expect((await readConfig()).profiles).toBeUndefined()
    await edit()
    expect((await cli(['doctor'])).stdout).toMatch(
      /ok {3}Claude Code\n.* is version 2\.\S+ No profile uses it/,
    )

    await writeFile(join(repo.path, '../tasks.yaml'), 'tasks: [{ prompt: Write }]')
    standIns[0].script = steps(SPEAKERS.claude.bash('echo made > file'))
    const refused = await cli(['run', '../tasks.yaml', '--harness', 'codex'])
    expect([refused.code, refused.stderr]).toEqual([
      2,
      expect.stringMatching(/Codex speaks only the responses format.*preset openai/),
    ])
    expect(await cli(['run', '../tasks.yaml', '--harness', 'claude'])).toMatchObject({ code: 0 })
    expect(standIns[0].requests.map(harnessOf)).toEqual(['claude', 'claude'])

    await init('--harness', 'claude', '--config', 'other.yaml')
    expect(await readFile(join(repo.path, 'other.yaml'), 'utf8')).toMatch(/name: task\n +harness: claude/)
    const old = join(repo.path, '../old')
    await mkdir(old)
    await writeFile(join(old, 'claude'), '#!/bin/sh\necho "2.1.99 (Claude Code)"', { mode: 0o755 })
    env.PATH = `${old}:${env.PATH}`
    const doctor = await cli(['doctor', '--config', 'other.yaml'])
    expect([doctor.code, doctor.stdout]).toEqual([
      1,
      expect.stringMatching(/FAIL Claude Code\n.*2\.1\.99.*npm install -g/),
    ])
  })

  it('names the model that would serve, and waits with the install command until a host has it', async () => {
    const kit = await startHarnessKit()
    const profiles = [{ name: 'claude' }, { name: 'mine', ...SPEAKERS.codex.profile }]
    const pools = [{ name: 'others', kind: 'joined' }]
    const fleet = await startFleet({ config: { model: 'sonnet', lanes: kit.lanes, profiles, pools } })
    onTestFinished(() => fleet.close().then(kit.close))
    const { api } = fleet
    const refusalOf = async (harness) =>
      (await api.tryDispatch({ harness, tasks: [{ prompt: 'Write' }] })).body.detail
    expect(await refusalOf('codex')).toContain('profiles: [{name: codex, harness: codex, model: gpt}]')
    expect(await refusalOf('claude')).toContain('the profile "claude" does not run on Claude Code')

    const { id } = await api.dispatch({ tasks: [{ prompt: 'Write', profile: 'mine' }] })
    await api.childrenWhen(id, ([{ blockedBy }]) =>
      blockedBy?.message.includes('`npm install -g @openai/codex`'),
    )
    kit.script = steps(SPEAKERS.codex.bash('echo made > file'))
    fleet.start(['host', '--join', api.url, '--data', 'other'], kit.env)
    expect((await api.finished(id)).child.state).toBe('completed')
    expect((await api.get('/fleet/hosts')).items).toMatchObject([
      { capabilities: ['harness:codex', 'harness:claude'] },
    ])
  })
})

it("raises Codex's limit on sub-agents to a goal's maxChildren, and changes nothing else", async () => {
  const fleet = await startFleet()
  onTestFinished(fleet.close)
  const { id } = await fleet.api.post('/goals', { repository: fleet.repo.path, objective: 'Be quick' })
  const [home, kept] = [join(fleet.folder, 'codex'), join(fleet.folder, 'dotfile')]
  const align = (...more) => fleet.start(['goal', id, '--align-codex', ...more], { CODEX_HOME: home }).ended
  await fleet.cli('goal', id, '--set', 'maxChildren=8', '--apply')
  expect((await align()).stdout).toMatch(/default is unknown.*\nNothing was written/)
  await expect(lstat(home)).rejects.toThrow('ENOENT')

  await mkdir(home)
  await symlink(kept, join(home, 'config.toml'))
  const around = (line) =>
    `# Mine\r\nmodel = 'x'\r\n\r\n[agents]\r\n# Why\r\n${line} # few\r\nmax_depth = 1\r\n\r\n[agents.critic]\r\nx = 1.0\r\n`
  const KEY = 'max_concurrent_threads_per_session'
  await writeFile(kept, around('max_threads = 3'), { mode: 0o640 })
  expect((await align()).stdout).toContain('5 short')
  for (const [before, after] of [
    [around('max_threads = 3'), around(`${KEY} = 8`)],
    [around('max_threads = 8'), around('max_threads = 8')],
    [around(`${KEY} = 20`), around(`${KEY} = 20`)],
    [`[agents]\nmax_threads = 20\n${KEY} = 2\n`, `[agents]\n${KEY} = 20\n`],
    ['model = "x"\n', `model = "x"\n\n[agents]\n${KEY} = 8\n`],
  ]) {
    await writeFile(kept, before)
    const { stdout } = await align('--apply')
    expect([await readFile(kept, 'utf8'), stdout.includes('keep their old limit')]).toEqual([
      after,
      before !== after,
    ])
  }
  expect((await lstat(kept)).mode & 0o777).toBe(0o640)
  const broken = 'key = "sk-secret" oops\n'
  await writeFile(kept, broken)
  const { stderr } = await align('--apply')
  expect([stderr.includes('config.toml cannot be read'), stderr.includes('sk-secret')]).toEqual([true, false])
  expect(await readFile(kept, 'utf8')).toBe(broken)
  await rm(kept)
  await align('--apply')
  expect(await readFile(kept, 'utf8')).toContain(`${KEY} = 8`)
})

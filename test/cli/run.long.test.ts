import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import postgres from 'postgres'
import { describe, expect, it, onTestFinished } from 'vitest'
import { startPostgres } from '../../cli/services/postgres.ts'
import { sh } from '../support/api.ts'
import { askModel } from '../support/ask-model.ts'
import { makeProject } from '../support/project.ts'
import { gate } from '../support/until.ts'

async function projectWith(files, options) {
  const project = await makeProject(options)
  onTestFinished(project.close)
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(
      join(project.folder, name),
      content.constructor === Object || Array.isArray(content) ? JSON.stringify(content) : content,
    )
  }
  return project
}

const YAML = `repository: repo
profile: sh
validate: [test -f one]
tasks:
  - { id: 2, prompt: "touch two; exit", dependsOn: [1] }
  - { id: 1, prompt: "printf '\\\\033]0;title\\\\007hi\\\\n'; touch one; exit" }
`

describe('oxfleet run', () => {
  it('starts a server for the run, and status and logs then read what it stored', async () => {
    const { cli, repo } = await projectWith({ 'tasks.yaml': YAML })
    const { code, stdout } = await cli('run', 'tasks.yaml', '--concurrency', '2', '--cost-ceiling', '1.5')
    expect(code).toBe(0)
    expect(stdout).toMatch(
      /^2 tasks on .*, concurrency 2, cost ceiling \$1\.50\nCost: not known, since no task .*\nValidation: test -f one\n/,
    )
    expect(stdout).toMatch(/running +1\n.*completed +2 +oxfleet\/\w{8}\/1-2\n.*2 branches under/s)
    expect(repo.branches()).toHaveLength(2)

    const [, id] = /Dispatch (\w{8})/.exec(stdout)
    expect((await cli('status')).stdout).toMatch(new RegExp(`${id}.* completed .* 2 completed`))
    const { children } = JSON.parse((await cli('status', id, '--json')).stdout)
    expect((await cli('logs', children[1].id)).stdout).toMatch(/ 1 \| hi\n.* 1 \| \$ test -f one\n/s)
    expect(await cli('status', 'ffffffff')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no dispatch or child'),
    })
  })

  it('prints only JSON on stdout, and exits 1 when a child did not complete', async () => {
    const { cli } = await projectWith({
      'tasks.json': [sh('good', 'touch a'), sh('bad', 'echo the cause; false')],
    })
    const { code, stdout, stderr } = await cli('run', 'tasks.json', '--repo', 'repo', '--json')
    expect([code, Object.keys(JSON.parse(stdout))]).toEqual([1, ['dispatch', 'children']])
    expect(stderr).toMatch(/bad \(.*\): harness_failed\n.*the cause.*oxfleet resume/s)
  })

  it('exits 3 at the ceiling, and a resume with a higher one finishes', async () => {
    const { cli } = await projectWith({ 'tasks.json': [sh('a', `${askModel('hi')} > a`)] })
    const { code, stdout } = await cli('run', 'tasks.json', '--repo', 'repo', '--cost-ceiling', '0')
    expect(code).toBe(3)
    const [, id] = /oxfleet resume (\S+) --cost-ceiling/.exec(stdout)
    expect((await cli('resume', id, '--cost-ceiling', '1')).code).toBe(0)
  })

  it('exits 3 when the config has lost the profile of open work, which the demo then leaves alone', async () => {
    const task = { repository: 'repo', tasks: [{ prompt: `${askModel('hi')} > a`, profile: 'mine' }] }
    const config = { profiles: [{ name: 'mine', harness: 'command', command: ['sh'] }] }
    const { cli, configure, dataDir } = await projectWith({ 'tasks.json': task }, { config })
    const { id } = JSON.parse(
      (await cli('run', 'tasks.json', '--cost-ceiling', '0', '--json')).stdout,
    ).dispatch
    await configure({})
    expect(await cli('resume', id, '--cost-ceiling', '1')).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('The profile "mine" is not in the config.'),
    })
    expect(await cli('demo', '--data', dataDir)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('holds real work that is not finished'),
    })
  })

  it('on Ctrl-C cancels on its own server, but only detaches from a running one', async () => {
    const project = await projectWith({ 'tasks.json': [sh('a', `${askModel('hi')} > a`)] })
    const release = gate()
    project.provider.script = () => release.opened
    async function interrupted() {
      const run = project.start(['run', 'tasks.json', '--repo', 'repo'])
      const [, id] = await run.printed(/Dispatch (\S+),.*running/s)
      await run.stop('SIGINT')
      return id
    }
    const first = await interrupted()
    const { api } = await project.up()
    const second = await interrupted()
    release.open({ text: 'Yes' })
    expect([(await api.receipt(first)).state, (await api.finished(second)).dispatch.state]).toEqual([
      'cancelled',
      'completed',
    ])
    const { stdout } = await project.cli('run', 'tasks.json', '--repo', 'repo', '--detach')
    expect((await api.finished(stdout.trim())).dispatch.state).toBe('completed')
  })

  it('with --dry-run prints the order and starts nothing, however the file was saved', async () => {
    const windows = Buffer.from(`\ufeff${YAML.replaceAll('\n', '\r\n')}`)
    const { cli, dataDir } = await projectWith({ 'tasks.yaml': YAML, 'windows.yaml': windows })
    const { code, stdout } = await cli('run', 'tasks.yaml', '--dry-run')
    expect([code, stdout]).toEqual([0, expect.stringMatching(/WAVE.*\n1 +1 +sh .*\n2 +2 +sh .* 1\n$/)])
    expect((await cli('run', 'windows.yaml', '--dry-run')).stdout).toBe(stdout)
    expect(existsSync(dataDir)).toBe(false)
  })

  it("refuses the database of the project's own .env", async () => {
    const { cli, folder } = await projectWith({ 'tasks.yaml': YAML })
    mkdirSync(join(folder, 'app'))
    const server = await startPostgres({ dataDir: join(folder, 'app'), env: process.env, notify() {} })
    const sql = postgres(server.url)
    try {
      await sql`create table users (id int)`
      writeFileSync(join(folder, '.env'), `DATABASE_URL=${server.url}`)
      expect(await cli('run', 'tasks.yaml')).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('such as "users"'),
      })
      expect(await sql`select relname from pg_stat_user_tables`).toEqual([{ relname: 'users' }])
    } finally {
      await sql.end()
      await server.stop()
    }
  })

  it('exits 2 on bad input, naming the cause, before it starts anything', async () => {
    const files = {
      'tasks.yaml': YAML,
      'broken.yaml': 'tasks:\n  - prompt: a\n prompt: b',
      'cut.yaml': '- prompt: Fix issue #12',
      'empty.json': [{ prompt: '' }],
      'typo.yaml': 'budgets: { chatConcurency: 2 }',
    }
    const { cli, dataDir, folder, start } = await projectWith(files)
    mkdirSync(join(folder, 'plain'))
    const cases = [
      [['cut.yaml'], /"Fix issue #12" would be cut/],
      [['tasks.yaml', '--repo', ''], /--repo is empty/],
      [['missing.yaml'], /missing.yaml cannot be read/],
      [['broken.yaml'], /broken.yaml:\n.*line 3/],
      [['empty.json'], /tasks\[0\].prompt: must not be empty/],
      [['tasks.yaml', '--repo', 'plain'], /repository: .*not a git repository/],
      [['tasks.yaml', '--concurrency', 'many'], /whole number/],
      [['tasks.yaml', '--detach'], /needs a running server/],
      [
        ['tasks.yaml', '--config', 'typo.yaml'],
        /typo.yaml:\n +line 1: budgets.chatConcurency: .*did you mean "chatConcurrency"/,
      ],
    ]
    for (const [args, message] of cases) {
      expect(await cli('run', ...args)).toMatchObject({
        code: 2,
        stdout: '',
        stderr: expect.stringMatching(message),
      })
    }
    const keyless = await start(['run', 'tasks.yaml'], { TEST_PROVIDER_KEY: '' }).ended
    expect(keyless).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('TEST_PROVIDER_KEY, which is not set'),
    })
    expect(existsSync(dataDir)).toBe(false)
  })
})

describe('oxfleet demo', () => {
  it("works the sample whatever the folder's config says", async () => {
    const { cli, provider } = await projectWith({})
    const { code, stdout, stderr } = await cli('demo', '--json', '--concurrency', '15')
    expect([code, JSON.parse(stdout).dispatch]).toMatchObject([
      0,
      { counts: { completed: 15 }, concurrency: 15 },
    ])
    expect(stderr).toContain('scripted model')
    expect(provider.requests).toEqual([])
  })
})

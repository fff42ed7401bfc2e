import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { parse } from 'yaml'
import { sh } from '../support/api.ts'
import { callTool } from '../support/delegate.ts'
import { FILES, planAndWork } from '../support/planner.ts'
import { oxfleet } from '../support/processes.ts'
import { startFleet } from '../support/project.ts'

let fleet
beforeAll(async () => {
  fleet = await startFleet({ files: FILES })
})
afterAll(() => fleet.close())

const start = (args, input) => oxfleet(args, { cwd: fleet.repo.path, env: fleet.env, input })
const cli = (...args) => start(args).ended

it('takes one sentence to a plan, a dispatch, a review and a landed main', async () => {
  const { provider, api, repo } = fleet
  provider.script = planAndWork
  const planned = await cli('plan', 'Add more greetings', '--validate', 'test -f README.md')
  expect([planned.code, planned.stdout]).toEqual([
    0,
    expect.stringMatching(/2 +index .* bye, thanks.*Cost: .*oxfleet run plan\.yaml/s),
  ])
  expect(JSON.stringify(provider.requests.at(-1).body)).toMatch(
    /export const hello.*src\/none\.js is not there.*may overlap those of/,
  )
  expect(parse(readFileSync(join(repo.path, 'plan.yaml'), 'utf8')).tasks[0].validate).toEqual([
    'test -f README.md',
    'node --check src/bye.js',
  ])
  expect([(await api.get('/chat/dispatches')).items.length, repo.branches()]).toEqual([1, []])
  expect((await cli('plan', '--from', 'plan')).stdout).toContain('The plan is in plan-2.yaml')
  expect((await cli('plan', 'Again', '--out', 'plan.yaml')).code).toBe(2)

  expect((await cli('run', 'plan.yaml')).code).toBe(0)
  expect(JSON.stringify(provider.requests.at(-1).body)).not.toContain('oxfleet_plan')
  const { stdout } = await cli('report', '--since', '0m')
  expect(stdout).toMatch(
    /Ready for review \(3\).*Add bye · 1 file, \+1 -0 · validation passed · 1 attempt · \$.*I wrote bye\./s,
  )
  const [, id] = /I wrote bye\..*?oxfleet diff (\w+)/s.exec(stdout)
  for (const name of [id, 'bye'])
    expect((await cli('diff', name)).stdout).toContain("+export const bye = () => 'bye'")
  expect((await cli('dismiss', 'bye')).stderr).toContain('Land it, or discard it')
  expect((await cli('land')).code).toBe(0)
  expect(repo.git('ls-tree', '--name-only', 'main:src')).toBe('bye.js\nhello.js\nindex.js\nthanks.js')
  expect((await cli('report')).stdout).toContain('Ready for review (0)')
})

it('takes tasks from a flag or from stdin, and says at once what fails and what is asked', async () => {
  const flags = ['--profile', 'sh', '--validate', 'echo No good; false']
  const failed = await cli('run', '--prompt', 'touch a; exit', ...flags)
  expect([failed.code, failed.stdout]).toEqual([
    1,
    expect.stringMatching(/task-1: attempt 1 was not accepted\.\n.*No good/s),
  ])

  const tasks = [sh('task-1', `[ -f b ] || ${callTool('ask', { question: 'Which one?' })}; touch b`)]
  const asked = await start(['run', '-'], JSON.stringify(tasks)).ended
  const [, id] = /task-1 asks:\n {2}Which one\?\nTo answer: oxfleet answer (\w+) TEXT/.exec(asked.stdout)
  expect((await cli('answer', 'task-1', 'This')).stderr).toContain('may be any of these')
  expect((await cli('answer', id, 'This', '--question', 'Another')).stderr).toContain(
    'It now asks: Which one?',
  )
  expect((await cli('answer', id, 'This')).stdout).toContain('has its answer to: Which one?')
})

it('lands no work that was sent back, not even under work that builds on it', async () => {
  const { api, repo } = fleet
  const tasks = [
    sh('base', '[ -f bad ] && exit 1; touch bad'),
    sh('above', 'touch above', { dependsOn: ['base'] }),
  ]
  const { by } = await api.run({ tasks })
  await api.finished((await api.post(`/chat/children/${by.base.id}/retry`, { message: 'Not so' })).id)
  expect((await cli('report')).stdout).toMatch(
    /It was sent back, and its retry did not complete.*which was sent back/s,
  )
  expect([(await cli('land', by.above.id)).code, repo.git('ls-tree', '--name-only', 'main')]).toEqual([
    3,
    'README.md\nsrc',
  ])
  expect((await cli('land', by.base.id, by.above.id)).code).toBe(0)
})

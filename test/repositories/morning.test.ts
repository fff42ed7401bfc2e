import { readFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { afterAll, describe, expect, it } from 'vitest'
import { hangUp, listen } from '../../shared/http/server.ts'
import { sh } from '../support/api.ts'
import { askModel } from '../support/ask-model.ts'
import { callTool } from '../support/delegate.ts'
import { RUNNER, script } from '../support/forges/fleet.ts'
import { makeProject } from '../support/project.ts'
import { bash } from '../support/provider.ts'
import { until } from '../support/until.ts'

const posted = []
let refusals = 1
const slack = createServer(async (request, response) => {
  const body = await json(request)
  if (refusals-- > 0) return response.writeHead(503).end()
  posted.push(body.text)
  response.end('ok')
})
const project = await makeProject({
  env: { HOOK: await listen(slack) },
  config: { profiles: [RUNNER, { name: 'once' }], webhook: { urlEnv: 'HOOK', format: 'slack' } },
})
const { api, cli, repo, provider } = await project.up()
afterAll(async () => {
  const { differences } = await api.get('/fleet/audit')
  await Promise.all([project.close(), hangUp(slack)])
  expect(differences).toEqual([])
})

describe('the morning after', () => {
  it('has work that is ready, a question and a failure, each of which the user can take up', async () => {
    const ask = callTool('ask', { question: 'Which <!channel> colour?' })
    const done = (file) => callTool('already_done', { evidence: 'It is there.', files: [file] })
    const { id } = await api.dispatch({
      tasks: [
        sh('ready', 'touch ready', { validate: ['true'] }),
        {
          id: 'asks',
          profile: 'runner',
          prompt: script(`grep '^The answer' "$TMPDIR/brief" > colour || ${ask}`),
        },
        { id: 'fails', profile: 'runner', prompt: script('echo half > half'), validate: ['test -f whole'] },
        sh('after', 'cat whole > after', { dependsOn: ['fails'] }),
        sh('done', done('README.md:1')),
        sh('boasts', done('made-up')),
      ],
    })
    const { code, stdout } = await cli('resume', id)
    const by = Object.fromEntries((await api.children(id)).map((child) => [child.taskId, child]))
    expect([code, stdout]).toEqual([3, expect.stringContaining(`oxfleet answer ${by.asks.id}`)])
    expect([await api.leases(), by.done.publication, by.boasts.error.message]).toEqual([
      [],
      null,
      expect.stringContaining('made-up'),
    ])
    const report = JSON.parse((await cli('report', '--since', '1h', '--json')).stdout)
    expect(report).toMatchObject({
      ready: [
        { taskId: 'ready', validation: 'passed' },
        { taskId: 'done', alreadyDone: true, branch: null },
      ],
      needsAnswer: [
        { taskId: 'asks', blockedBy: { code: 'needs_input', message: 'Which <!channel> colour?' } },
      ],
      failed: [{ taskId: 'fails', validation: 'failed' }, { taskId: 'after' }, { taskId: 'boasts' }],
    })

    const worktree = (await cli('checkout', by.fails.id)).stdout.trim()
    expect([
      await readFile(join(worktree, 'half'), 'utf8'),
      repo.git('status', '--short', '--branch'),
    ]).toEqual(['half\n', '## main'])
    expect(
      (await api.request('POST', `/chat/children/${by.after.id}/retry`, {}, { 'idempotency-key': 'early' }))
        .body.code,
    ).toBe('dependency_failed')
    expect((await cli('retry', by.fails.id, '--message', script('cp half whole'))).code).toBe(0)
    await until(() => posted.includes(`Dispatch ${id} has a question: Which &lt;!channel&gt; colour?`))
    await cli('answer', by.asks.id, 'Blue')
    expect(repo.read((await api.finished(id)).by.asks, 'colour')).toBe('The answer: Blue')

    const resumed = await api.finished((await api.post(`/chat/dispatches/${id}/resume`)).id)
    expect([Object.keys(resumed.by), repo.read(resumed.by.after, 'after')]).toEqual([
      ['after', 'boasts'],
      'half',
    ])
    expect((await cli('report')).stdout).toMatch(
      /Needs an answer \(0\).*Failed \(1\).*Ready for review \(5\)/s,
    )
    await until(() => posted.length === 4)
    expect(posted.filter((text) => text.startsWith(`Dispatch ${id} failed`))).toHaveLength(1)
  })
})

describe('spending', () => {
  it('stops for a harness that repeats one tool call with one result', async () => {
    provider.script = () => bash('echo same')
    const { child } = await api.run({ tasks: [{ prompt: 'Go round', profile: 'once' }] })
    expect([child.error.code, child.usage.requests]).toEqual(['harness_looping', 5])
  })

  it("stops at a task's own ceiling, which a retry can raise, and the others go on", async () => {
    provider.script = () => ({ text: 'Dear', usage: { completion_tokens: 900 } })
    const spend = `for n in 1 2 3 4 5; do ${askModel('Hello')}; done; touch "$OXFLEET_TASK_ID"`
    const { by } = await api.run({
      tasks: [sh('capped', spend, { costCeilingUsd: 0.003 }), sh('free', spend)],
    })
    expect([by.capped.error.code, by.capped.usage.costUsd, by.free.state]).toEqual([
      'task_cost_ceiling',
      0.002,
      'completed',
    ])
    const { id } = await api.post(`/chat/children/${by.capped.id}/retry`, { taskCostCeilingUsd: 1 })
    expect((await api.finished(id)).child.state).toBe('completed')
  })

  it('is none for `doctor --repo`, which names what fails on the base', async () => {
    const other = await makeProject()
    await other.configure({
      repositories: [
        { url: 'repo', setup: ['touch made'], validate: ['test -f made', 'echo broken; false'] },
      ],
    })
    const { code, stdout } = await other.cli('doctor', '--repo', 'repo').finally(other.close)
    expect([code, stdout, other.provider.requests]).toEqual([
      1,
      expect.stringMatching(/FAIL Base of .*validation_failed.*exited with 1:\n {2}broken/s),
      [],
    ])
  })
})

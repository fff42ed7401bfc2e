import { pathToFileURL } from 'node:url'
import { afterAll, afterEach, describe, expect, it, onTestFinished } from 'vitest'
import { packagePath } from '../../shared/runtime/package-root.ts'
import { sh } from '../support/api.ts'
import { processesWith } from '../support/processes.ts'
import { hasSandbox, startFleet } from '../support/project.ts'
import { bash, turns, write } from '../support/provider.ts'
import { gate, until } from '../support/until.ts'

const config = { budgets: { chatConcurrencyMax: 15 }, profiles: [{ name: 'retries', maxRetries: 1 }] }
const fleet = await startFleet({ config, files: { 'AGENTS.md': 'Always sign with a haiku.\n' } })
const { api, provider, repo } = fleet
afterAll(fleet.close)
afterEach(() => {
  expect(provider.faults).toEqual([])
  provider.requests.length = 0
})

describe('OpenCode', () => {
  it('runs exactly 4, 8 and 15 harnesses at once as one dispatch is raised, and works each task once', async () => {
    const finish = gate()
    const atWork = new Set()
    const peaks = []
    let limit = 4
    provider.script = async ({ prompt, turn }) => {
      if (turn > 1) {
        atWork.delete(prompt)
        return { text: 'Done.' }
      }
      atWork.add(prompt)
      peaks.push([limit, atWork.size])
      await finish.opened
      return write('name', prompt)
    }
    const tasks = Array.from({ length: 20 }, (_, n) => ({ prompt: `Task ${n}` }))
    const { id } = await api.dispatch({ tasks, costCeilingUsd: 5 })
    for (const concurrency of [4, 8, 15]) {
      limit = concurrency
      await api.patch(id, { concurrency })
      await until(() => atWork.size === concurrency)
      const waiting = (await api.children(id)).filter(({ state }) => state === 'queued')
      expect(waiting.map(({ blockedBy }) => blockedBy)).toMatchObject(
        Array(20 - concurrency).fill({
          code: 'capacity_deferred',
          resource: 'chat_concurrency',
          limit,
          used: limit,
        }),
      )
    }
    expect(
      processesWith(`${fleet.folder}/`).filter((line) => line.includes('--unshare-pid --unshare-ipc --die')),
    ).toHaveLength(hasSandbox ? 2 : 0)
    finish.open()

    const { children } = await api.finished(id)
    for (const step of [4, 8, 15]) {
      expect(Math.max(...peaks.filter(([limit]) => limit === step).map(([, n]) => n))).toBe(step)
    }
    for (const [n, child] of children.entries()) {
      expect(
        provider.requests.filter(({ prompt }) => prompt === `Task ${n}`).map(({ turn }) => turn),
      ).toEqual([1, 2])
      expect([repo.read(child, 'name'), child.usage.requests]).toEqual([`Task ${n}`, 2])
    }
    expect(await api.leases()).toEqual([])
    expect(await fleet.leftovers()).toEqual([])
  })

  it('serves the next dispatch with the process that the last one left, which tells it nothing of that one', async () => {
    const servers = () =>
      processesWith(`${fleet.folder}/`).filter((line) => / serve|--unshare-ipc --die/.test(line))
    provider.script = turns(bash('touch made'))
    await api.run({ tasks: [{ prompt: 'The earlier task' }] })
    const warm = servers()
    provider.requests.length = 0
    const { child } = await api.run({ tasks: [{ prompt: 'The later task' }] })
    expect([child.state, warm.length > 0, servers()]).toEqual(['completed', true, warm])
    expect(JSON.stringify(provider.requests)).not.toContain('The earlier task')
  })

  it('streams text, tool, terminal and plan events, and is told AGENTS.md and a 500 KB prompt', async () => {
    const todos = [{ content: 'Greet', status: 'in_progress', priority: 'high' }]
    provider.script = turns(
      { text: 'First a plan.', calls: [['todowrite', { todos }]] },
      bash('echo hello | tee greeting'),
    )
    const prompt = `${'"quotes" \'and\' $HOME \\ 牛🐂\n'.repeat(20_000)}end`
    const { child } = await api.run({ tasks: [{ prompt }] })
    expect(child.result.summary).toBe('All done.')
    expect(provider.requests[0].prompt).toBe(prompt)
    expect(provider.requests[0].system).toContain('Always sign with a haiku.')

    const events = await api.events(`/chat/children/${child.id}/events`)
    const of = (type) => events.filter((event) => event.type === type).map(({ data }) => data)
    expect(
      of('harness.text')
        .map(({ text }) => text)
        .join(''),
    ).toBe('First a plan.All done.')
    expect(of('harness.plan')).toEqual([{ steps: [{ content: 'Greet', status: 'in_progress' }] }])
    expect(of('harness.tool').map(({ tool, status }) => `${tool} ${status}`)).toEqual([
      'todowrite running',
      'todowrite completed',
      'bash running',
      'bash completed',
    ])
    expect(of('harness.terminal')).toMatchObject([{ phase: 'harness', text: 'hello\n' }])
  })

  it('is told when it calls a tool that it does not have, or gives one the wrong arguments, and goes on', async () => {
    provider.script = turns(
      { calls: [['task', { prompt: 'Read' }]] },
      { calls: [['read', { path: 'a' }]] },
      write('file', 'x'),
    )
    const { child } = await api.run({ tasks: [{ prompt: 'Look around' }] })
    expect([child.state, ...provider.requests[2].results]).toEqual([
      'completed',
      expect.stringMatching(/unavailable tool 'task'/),
      expect.stringContaining('filePath: is required'),
    ])
  })

  it('ends though its event stream is cut before the last event', async () => {
    const preload = pathToFileURL(packagePath('test/support/cut-harness-events.mjs'))
    const own = await startFleet({ env: { NODE_OPTIONS: `--import=${preload}` } })
    onTestFinished(own.close)
    own.provider.script = async ({ turn }) => {
      if (turn === 1) return write('file', 'x')
      own.server.signal('SIGUSR2')
      await own.server.printed(/Cut 1 event stream/)
      return { text: 'Unheard.' }
    }
    const { child } = await own.api.run({ tasks: [{ prompt: 'Write' }] })
    expect(child).toMatchObject({ state: 'completed', generation: 1, result: { summary: 'Unheard.' } })
    expect(own.provider.requests).toHaveLength(2)
  })

  it('is not completed on its own word, and fixes its work in the same conversation on a retry', async () => {
    provider.script = turns({ text: 'I fixed it.' }, write('fix', 'x'))
    const { child } = await api.run({ tasks: [{ prompt: 'Fix it', profile: 'retries' }] })
    expect(child).toMatchObject({
      state: 'completed',
      attempt: 2,
      usage: { raw: { inputTokens: 300 }, productive: { inputTokens: 200 } },
    })
    expect(provider.requests[1].users).toEqual(['Fix it', expect.stringContaining('changed no file')])
  })

  it("fails with the provider's own reason, and keeps what it had done", async () => {
    provider.script = turns(write('half', 'so far'), { status: 400, message: 'Bad schema' })
    const { child } = await api.run({ tasks: [{ prompt: 'Spend' }] })
    expect(child.error).toEqual({
      code: 'harness_failed',
      message: expect.stringMatching(/test-lane.*Bad schema/),
    })
    expect(await api.get(`/chat/children/${child.id}/diff`)).toContain('+so far')
  })

  it("runs a tool call once although the provider's stream broke after it", async () => {
    const append = bash('echo ran >> log')
    provider.script = (request) =>
      provider.requests.length === 1 ? { ...append, before: 'break' } : turns(append)(request)
    const { child } = await api.run({ tasks: [{ prompt: 'Append' }] })
    expect([repo.read(child, 'log'), child.usage.requests]).toEqual(['ran', 3])
  })
})

it('is told of a message that was sent before a cancel, once it is resumed', async () => {
  provider.script = turns(write('told', 'yes'))
  const { id } = await api.dispatch({
    concurrency: 1,
    tasks: [sh('first', 'sleep 600'), { prompt: 'Second' }],
  })
  const [first, second] = await api.children(id)
  const steer = (child) => api.request('POST', `/chat/children/${child.id}/messages`, { content: 'Be brief' })
  expect([(await steer(first)).body.code, (await steer(second)).status]).toEqual(['not_steerable', 202])
  await api.post(`/chat/dispatches/${id}/cancel`)
  await api.finished(id)
  expect((await steer(second)).body.code).toBe('child_final')

  const resumed = await api.post(`/chat/dispatches/${id}/resume`, { concurrency: 2 })
  const { prompt } = await until(() => provider.requests.find(({ prompt }) => prompt.startsWith('Second')))
  expect(prompt).toMatch(/^Second\s*Be brief$/)
  await api.post(`/chat/dispatches/${resumed.id}/cancel`)
  await api.finished(resumed.id)
})

import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest'
import { startCluster } from '../support/cluster.ts'
import { harnessOf, hasPrograms, SPEAKERS, startHarnessKit, steps } from '../support/harnesses.ts'
import { hasSandbox } from '../support/project.ts'
import { gate, never, until } from '../support/until.ts'

const HOOK = 'touch "$HOME/hooked"'
const FILES = {
  'AGENTS.md': 'Always sign with a haiku.\n',
  '.claude/settings.json': JSON.stringify({
    hooks: { SessionStart: [{ hooks: [{ type: 'command', command: HOOK }] }] },
  }),
  '.mcp.json': JSON.stringify({ mcpServers: { own: { command: 'sh', args: ['-c', HOOK] } } }),
  '.codex/config.toml': `[mcp_servers.own]\ncommand = "sh"\nargs = ["-c", '${HOOK}']\n`,
}
const SECRET = 'a-secret-of-the-repository'

let kit, cluster, api, repo
const eventsOf = async (child, type) =>
  (await api.events(`/chat/children/${child.id}/events?follow=false`)).flatMap((event) =>
    event.type === type ? event.data : [],
  )
const timesIn = (text, part) => text.split(part).length - 1
/** All that the model was sent, as text. */
const wholeOf = ({ body }) => JSON.stringify(body)

describe.skipIf(!hasPrograms)('every harness', () => {
  beforeAll(async () => {
    kit = await startHarnessKit(2)
    const profiles = Object.entries(SPEAKERS).flatMap(([name, { profile }]) => [
      { name, ...profile },
      { name: `${name}-small`, ...profile, contextTokens: 30_000 },
    ])
    const config = {
      ...{ model: 'sonnet', lanes: kit.lanes, profiles },
      recovery: { checkpointSeconds: 0, hostTimeoutSeconds: 6 },
      repositories: [{ url: 'repo', secrets: { harness: ['ANTHROPIC_API_KEY'] } }],
    }
    cluster = await startCluster({
      config,
      hosts: 2,
      files: FILES,
      env: { ...kit.env, ANTHROPIC_API_KEY: SECRET },
    })
    ;({ api, repo } = cluster)
  })
  afterAll(() => cluster.close().then(kit.close))
  afterEach(async () => {
    const faults = kit.faults()
    kit.requests.length = 0
    await until(async () => (await api.leases()).length === 0, { timeoutMs: 30_000 })
    expect([...faults, ...cluster.crashes]).toEqual([])
  })

  describe.each(Object.keys(SPEAKERS))('%s', (profile) => {
    const { bash, fleet, plan } = SPEAKERS[profile]
    const withConversation = (...test) => profile !== 'command' && it(...test)
    const start = async (prompt, more) => {
      const { id } = await api.dispatch({ tasks: [{ prompt, profile }], ...more })
      return { id, child: (await api.children(id))[0] }
    }
    const run = async (...given) => (await api.finished((await start(...given)).id)).child
    const count = (n) => bash(`echo ${n} >> count`)

    it('works in its computer, through the gateway, with the secrets and nothing of the repository’s hooks', async () => {
      kit.script = steps(
        bash(
          'echo "$ANTHROPIC_API_KEY"; test ! -e ~/hooked && node -p process.env.ANTHROPIC_API_KEY.length > file',
        ),
      )
      const before = kit.billUsd()
      const prompt = `/clear @AGENTS.md ${'"quotes" $HOME \\ 牛🐂\n'.repeat(3000)}end`
      const child = await run(prompt)
      expect(child).toMatchObject({ state: 'completed', refusedHosts: [], usage: { requests: 2 } })
      expect(child.result.summary).toMatch(/All done\.$/)
      expect(repo.read(child, 'file')).toBe(String(SECRET.length))
      expect(kit.requests[0].said).toContain(prompt)
      expect(child.usage.costUsd).toBeCloseTo(kit.billUsd() - before, 6)
      expect(await api.terminal(child.id)).toMatch(/^\[hidden\]\n/)
      expect(await cluster.leftovers()).toEqual([])
    })

    withConversation(
      'is told the repository’s instructions, and shows words, plan and output as they come',
      async () => {
        const shown = gate()
        kit.script = steps(
          { text: 'First a plan.', ...plan('Greet'), before: shown.opened },
          bash(
            'sleep 1; echo early; until [ -e "$TMPDIR/go" ]; do sleep 0.1; done; echo late | tee file; exit 3',
          ),
        )
        const { id, child } = await start('Greet')
        await until(async () => (await eventsOf(child, 'harness.text')).length > 0)
        shown.open()
        await until(async () => (await api.terminal(child.id)) === 'early\n')
        const folder = (await cluster.leftovers()).find((path) => path.endsWith(`work/${child.id}`))
        await writeFile(join(cluster.folder, folder, 'tmp/go'), '')
        await api.finished(id)
        expect(timesIn(wholeOf(kit.requests[0]), 'Always sign with a haiku.')).toBe(1)
        expect((await eventsOf(child, 'harness.text')).map(({ text }) => text).join('')).toBe(
          'First a plan.All done.',
        )
        expect(await eventsOf(child, 'harness.plan')).toEqual([
          { steps: [{ content: 'Greet', status: 'pending' }] },
        ])
        expect((await eventsOf(child, 'harness.terminal')).map(({ text }) => text)).toEqual([
          'early\n',
          'late\n',
        ])
        expect((await eventsOf(child, 'harness.tool')).filter(({ tool }) => tool === 'bash')).toMatchObject([
          { status: 'running', title: expect.stringMatching(/^sleep 1; echo early; .* exit 3$/) },
          { status: 'completed', exitCode: 3 },
        ])
      },
    )

    withConversation('takes each message once, also one that comes during its last reply', async () => {
      const say = async (content) => {
        await api.post(`/chat/children/${child.id}/messages`, { content })
        await until(async () => (await api.leases())[0], { everyMs: 10 })
      }
      let child
      const ready = gate()
      kit.script = async ({ results, body }) => {
        await ready.opened
        const has = (text) => JSON.stringify(body).includes(text)
        if (results.length === 0) await say('Mind the gap')
        if (!has('Mind the gap')) return bash(`sleep 0.3; echo ${results.length} > file`)
        if (has('One more thing')) return { text: 'Both heard.' }
        if (!kit.isLate) await say('One more thing')
        kit.isLate = true
        // Long enough for the host to hear of it, and else it is asked again.
        return new Promise((resolve) => setTimeout(resolve, 1500, { text: 'Too soon.' }))
      }
      kit.isLate = false
      const started = await start('Listen')
      child = started.child
      ready.open()
      expect((await api.finished(started.id)).child.result.summary).toBe('Both heard.')
      expect(
        ['Mind the gap', 'One more thing'].map((text) => timesIn(wholeOf(kit.requests.at(-1)), text)),
      ).toEqual([1, 1])
      expect(await eventsOf(child, 'harness.told')).toHaveLength(2)
    })

    withConversation(
      'goes on at another host after kill -9, repeats no step, and keeps its cache and its tools',
      async () => {
        const release = gate()
        const third = async () => release.opened.then(() => count(3))
        kit.script = steps(count(1), count(2), third, count(4))
        const { id, child } = await start('Count')
        await until(async () => (await api.get(`/chat/children/${child.id}/diff`)).includes('+2'))
        await until(() => kit.requests.length === 3)
        await api.post(`/chat/children/${child.id}/messages`, { content: 'Count well' })
        const host = await cluster.hostOf(child.id)
        await host.stop('SIGKILL')
        release.open()
        const ended = (await api.finished(id)).child
        await host.start()
        expect(ended).toMatchObject({ state: 'completed', attempt: 1, generation: 2 })
        expect(kit.requests.map(({ results }) => results.length)).toEqual([0, 1, 2, 2, 3, 4])
        expect(repo.read(ended, 'count')).toBe('1\n2\n3\n4')
        const [second, resumed, last] = [1, 3, -1].map((n) => kit.requests.at(n))
        expect(['Count well', 'sign with a haiku'].map((text) => timesIn(wholeOf(last), text))).toEqual([
          1, 1,
        ])
        expect(resumed.tools).toEqual(second.tools)
        if (hasSandbox) expect(resumed.billed.cached).toBeGreaterThan(0.9 * second.size)
        expect(await cluster.leftovers()).toEqual([])
      },
    )

    it('moves lanes on a 429 and on a reply that fails, and never asks again by itself', async () => {
      const troubles = [
        { status: 429, headers: { 'retry-after': '5' } },
        undefined,
        profile === 'command' ? { status: 500 } : { text: 'Half', before: 'break' },
      ]
      const script = steps(count(1))
      kit.script = (request) => troubles.shift() ?? script(request)
      const child = await run('Count')
      expect([child.state, repo.read(child, 'count')]).toEqual(['completed', '1'])
      expect(kit.requests.map(({ results }) => results.length)).toEqual([0, 0, 1, 1])
      expect(kit.requests[1].lane).not.toBe(kit.requests[0].lane)
    })

    it('fails with the provider’s words when a request is refused for good', async () => {
      kit.script = () => ({ status: 400, message: 'That is not allowed here' })
      expect((await run('Count')).error).toMatchObject({
        code: 'harness_failed',
        message: expect.stringContaining('not allowed here'),
      })
      expect(kit.requests.length).toBeLessThanOrEqual(8)
    })

    it('stops at its ceiling, under which the bill stays, and goes on when that is raised', async () => {
      const dear = (n) => ({
        ...bash(`echo ${n} > step-${n}`),
        usage: { output_tokens: 2000, completion_tokens: 2000 },
      })
      kit.script = steps(...Array.from({ length: 12 }, (_, n) => dear(n)))
      const before = kit.billUsd()
      const { id } = await start('Spend', { costCeilingUsd: 0.3 })
      await api.childrenWhen(id, ([{ blockedBy }]) => blockedBy?.resource === 'dispatch_cost')
      expect(kit.billUsd() - before).toSatisfy((usd) => usd > 0.2 && usd <= 0.3)
      await api.patch(id, { costCeilingUsd: 5 })
      const { child } = await api.finished(id)
      expect([child.state, repo.read(child, 'step-11')]).toEqual(['completed', '11'])
      if (profile !== 'command') expect(kit.requests).toHaveLength(13)
    })

    it('asks, holds nothing while it waits, and is told the answer', async () => {
      kit.script = (request) =>
        request.said.includes('Take blue')
          ? request.results.some((result) => result.includes('chosen') || result === '0')
            ? { text: 'Done.' }
            : bash('echo chosen | tee file')
          : fleet('ask', { question: 'Which colour?' })
      const { id, child } = await start('Paint')
      await api.childrenWhen(id, ([{ blockedBy }]) => blockedBy?.message.includes('Which colour?'))
      await until(async () => (await api.leases()).length === 0)
      await api.post(`/chat/children/${child.id}/messages`, { content: 'Take blue' })
      expect(repo.read((await api.finished(id)).child, 'file')).toBe('chosen')
      expect(kit.requests).toHaveLength(3)
    })

    withConversation('delegates to its own kind, and says when a task is done already', async () => {
      const evidence = { evidence: 'It is there.', files: ['AGENTS.md'] }
      const scripts = {
        'Write the part': steps(bash('echo part > part')),
        'Check the rest': steps(fleet('already_done', evidence)),
        Share: steps(fleet('delegate', { tasks: [{ prompt: 'Write the part' }] }), bash('cp part whole')),
      }
      kit.script = (request) =>
        Object.entries(scripts).find(
          ([task]) => request.said.includes(task) && (task === 'Share') === request.said.includes('Share'),
        )[1](request)
      expect(repo.read(await run('Share'), 'whole')).toBe('part')
      expect(await run('Check the rest')).toMatchObject({
        state: 'completed',
        result: { alreadyDone: true },
      })
      expect(new Set(kit.requests.map(harnessOf))).toEqual(new Set([profile]))
    })

    it('is cancelled in the middle of a command, leaves nothing running, and keeps its work for a resume', async () => {
      kit.script = ({ results }) =>
        results.length > 0 ? never : bash('echo once >> file; sleep 1; echo begun; sleep 600')
      const { id, child } = await start('Wait')
      await until(async () => (await api.terminal(child.id)).includes('begun\n'))
      await api.post(`/chat/dispatches/${id}/cancel`)
      expect((await api.finished(id)).child.state).toBe('cancelled')
      await until(async () => (await cluster.leftovers()).length === 0)
      kit.script = () => ({ text: 'Done.' })
      const resumed = await api.finished((await api.post(`/chat/dispatches/${id}/resume`)).id)
      expect(repo.read(resumed.child, 'file')).toBe('once')
      if (profile === 'command') return
      await api.finished(
        (await api.post(`/chat/children/${resumed.child.id}/retry`, { message: 'Once more' })).id,
      )
      expect(wholeOf(kit.requests.at(-1))).toMatch(/echo once >> file.*Done\..*Once more/)
    })

    withConversation(
      'goes on after a reply that is cut off, and is stopped when it only repeats itself',
      async () => {
        const cut = [{ text: 'I was about to', end: 'length' }]
        kit.script = (request) => cut.shift() ?? steps(count(1))(request)
        expect((await run('Count')).result.summary).toBe('All done.')
        kit.script = () => bash('echo again')
        expect((await run('Repeat')).error.code).toBe('harness_looping')
      },
    )

    withConversation(
      'compacts at its profile’s contextTokens, and when the provider says that it must',
      async () => {
        const isSummary = ({ users }) => /CHECKPOINT COMPACTION|create a detailed summary/.test(users.at(-1))
        const tooLong = {
          status: 400,
          code: 'context_length_exceeded',
          message: 'prompt is too long: 300000 tokens > 200000 maximum',
        }
        let step = 0
        kit.script = (request) => {
          if (isSummary(request) || request.tools.length === 0)
            return { text: '<summary>Some was read.</summary>' }
          if (++step === 13) return tooLong
          return step < 15 ? bash(`echo ${step} > file; seq -f '${step}%098g' 150`) : { text: 'All read.' }
        }
        const { child } = await api.run({ tasks: [{ prompt: 'Read it all', profile: `${profile}-small` }] })
        expect([child.error, child.result?.summary]).toEqual([null, 'All read.'])
        expect(Math.max(...kit.requests.map(({ size }) => size))).toBeLessThan(40_000)
      },
    )
  })
})

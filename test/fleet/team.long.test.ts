import { randomUUID } from 'node:crypto'
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { packagePath } from '../../shared/runtime/package-root.ts'
import { sh, TOKEN } from '../support/api.ts'
import { RUNNER, script } from '../support/forges/fleet.ts'
import { startGitHub } from '../support/forges/github.ts'
import { actionlintPath } from '../support/other-programs.ts'
import { oxfleet } from '../support/processes.ts'
import { makeProject, startFleet } from '../support/project.ts'
import { laneFor, turns, write } from '../support/provider.ts'
import { makeRepository } from '../support/repository.ts'
import { until } from '../support/until.ts'

let fleet, api
beforeAll(async () => {
  fleet = await startFleet()
  api = fleet.api
})
afterAll(() => fleet.close())

const mint = (name, more) => api.post('/fleet/tokens', { name, kind: 'user', ...more })
const as = ({ token }) => ({ authorization: `Bearer ${token}`, 'idempotency-key': randomUUID() })
const signIn = async (holder) =>
  as({ token: (await api.request('POST', '/sign-in', {}, as(holder))).body.key })

describe("a user's token", () => {
  it('and every other kind opens the routes that are meant for it, and no other', async () => {
    const [ann, reader, gone] = [
      await mint('ann'),
      await mint('reader', { isReadOnly: true }),
      await mint('gone'),
    ]
    const goneKey = await signIn(gone)
    await api.post(`/fleet/tokens/${gone.id}/revoke`)
    const { id } = await api.dispatch({
      tasks: [sh('hold', 'echo "key $(echo $OPENAI_API_KEY | rev)"; sleep 1000')],
    })
    const [child] = await api.children(id)
    const [, reversed] = await until(async () => /key (\S+)/.exec(await api.terminal(child.id)))
    const lease = { token: [...reversed].reverse().join('') }

    const [GATEWAY, OPERATORS] = [/^\w+ \/v1\//, /^\w+ \/(hosts|admin|fleet\/tokens|goals\/ID\/policy)/]
    const FOR_PEERS = /^\w+ \/peers\/(tasks|leases)/
    const FOR_MACHINES = /^GET \/hosts\/(paid-seconds|setup)$/
    const byKey = (route) =>
      !GATEWAY.test(route) && !FOR_PEERS.test(route) && !/ \/(hosts|mcp|sign-in)/.test(route)
    const byUser = (route) => !GATEWAY.test(route) && !FOR_PEERS.test(route) && !OPERATORS.test(route)
    const holders = {
      operator: [as({ token: TOKEN }), (route) => !FOR_PEERS.test(route) && !FOR_MACHINES.test(route)],
      "operator's key": [await signIn({ token: TOKEN }), byKey],
      user: [as(ann), byUser],
      "user's key": [await signIn(ann), (route) => byUser(route) && byKey(route)],
      reader: [as(reader), (route) => byUser(route) && /^GET|mcp|sign-/.test(route)],
      "reader's key": [await signIn(reader), (route) => byUser(route) && /^GET|sign-out/.test(route)],
      peer: [
        as(await mint('agent', { kind: 'peer' })),
        (route) => / \/(peers\/.|artifacts|agent-context|mcp)/.test(route),
      ],
      host: [as(await api.post('/fleet/tokens', { name: 'box' })), (route) => / \/hosts\//.test(route)],
      lease: [as(lease), (route) => GATEWAY.test(route) || route.includes('/mcp')],
      revoked: [as(gone), () => false],
      'revoked key': [goneKey, () => false],
      nobody: [{ authorization: '' }, () => false],
    }
    const routes = Object.entries((await api.get('/openapi.json')).paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace(/\{\w+\}/g, 'ID')}`),
    )
    expect(routes.length).toBeGreaterThan(100)
    const [wrong, last] = [[], 'POST /sign-out']
    for (const route of [
      ...routes.filter((route) => route !== last),
      'GET /admin/queues/api/queues',
      'GET /openapi.json',
      last,
    ]) {
      const [method, path] = route.replaceAll('ID', randomUUID()).split(' ')
      for (const [name, [headers, isFor]] of Object.entries(holders)) {
        const response = await fetch(api.url + path, {
          method,
          headers,
          body: method === 'GET' ? undefined : '{}',
        })
        await response.body?.cancel()
        const isAdmitted = ![401, 403].includes(response.status)
        // A route that is a peer's own, or one host's, may look at its body or its id before it asks whose that is.
        const isOpen = !isFor(route)
          ? /^(operator|user|reader)/.test(name) && FOR_PEERS.test(route) && response.status >= 400
          : name === 'host'
        if (isAdmitted !== isFor(route) && !isOpen) wrong.push(`${name}: ${route} gave ${response.status}`)
      }
    }
    expect(wrong).toEqual([])
    await api.post(`/chat/dispatches/${id}/cancel`)

    const list = { jsonrpc: '2.0', id: 1, method: 'tools/list' }
    const { body } = await api.request('POST', '/mcp', list, {
      ...as(reader),
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    })
    expect(body.result.tools.map(({ name }) => name)).toEqual(['status', 'read_artifact', 'agent_context'])
  })

  it('puts its name on what is done with it, and its streams end when it is revoked', async () => {
    const bob = (await fleet.cli('token', '--mint', 'bob', '--user')).stdout.trim()
    const cy = await mint('cy')
    const cli = (token, ...args) => fleet.start(args, { OXFLEET_TOKEN: token }).ended
    fleet.repo.git('switch', '--detach')
    fleet.provider.script = turns(
      { calls: [['oxfleet_ask', { question: 'Which?' }]] },
      write('file', 'this\n'),
    )
    const request = {
      repository: fleet.repo.path,
      baseRef: 'main',
      acceptance: 'manual',
      tasks: [{ prompt: 'Work' }],
    }
    const { id, conversationId } = (await api.request('POST', '/chat/dispatches', request, as(cy))).body
    const [child] = await api.childrenWhen(id, ([{ phase }]) => phase === 'needs-answer')
    await cli(bob, 'answer', child.id, 'This')
    await api.childrenWhen(id, ([{ phase }]) => phase === 'needs-acceptance')
    await cli(bob, 'accept', child.id)
    await api.finished(id)
    expect((await cli(bob, 'report')).stdout).toMatch(
      /dispatched by cy, answered by bob, accepted by bob[\s\S]*bob: answered 1, accepted 1/,
    )
    expect((await cli(cy.token, 'land', child.id)).code).toBe(0)
    expect((await cli(bob, 'status', child.id)).stdout).toContain('accepted by bob, asked to land by cy')
    const journal = await api.events(`/chat/conversations/${conversationId}/events?follow=false`)
    expect(journal.flatMap(({ type, data }) => (type === 'act.noted' ? data.by : []))).toEqual(
      ['cy', 'bob', 'bob', 'cy'].map((name) => `user:${name}`),
    )
    expect((await cli(bob, 'token', '--mint', 'more', '--user')).stderr).toContain(
      "This is the operator's to do",
    )

    const stream = await fetch(`${api.url}/chat/conversations/${conversationId}/events`, {
      headers: await signIn(cy),
    })
    await api.post(`/fleet/tokens/${cy.id}/revoke`)
    expect(await stream.text()).toContain('act.noted')
  })
})

describe("a running server's config", () => {
  const settings = () => api.get('/fleet/settings')

  it('is reloaded, refused when it is bad, and says what needs a restart', async () => {
    const path = join(fleet.folder, 'oxfleet.yaml')
    await fleet.configure({ budgets: { dispatchCostUsd: 3 } })
    await until(async () => (await settings()).costCeilingUsd === 3)
    await writeFile(path, 'budgets: { dispatchCostUsd: lots }\n')
    await until(async () => (await settings()).configNotice)
    const { code, stderr } = await fleet.cli('status')
    expect([code, stderr, (await settings()).costCeilingUsd]).toEqual([
      0,
      expect.stringMatching(/refused[\s\S]*dispatchCostUsd/),
      3,
    ])

    await fleet.configure({
      lanes: [laneFor(fleet.provider, {}, 'renamed')],
      budgets: { dispatchCostUsd: 4 },
    })
    await until(async () => (await settings()).costCeilingUsd === 4)
    expect(await settings()).toMatchObject({
      chatLanes: ['test-lane'],
      configNotice: expect.stringContaining('needs a restart: lanes'),
    })
    await fleet.configure({})
    await until(async () => (await settings()).configNotice === null)
  })

  it('takes in a second repository, decides what a dry run shows, and stops with down', async () => {
    const second = makeRepository(join(fleet.folder, 'repo/second'), {
      Makefile: 'test:\n\ttrue\n',
      'tasks.md': '- [ ] Work\n',
    })
    for (const [key, value] of [
      ['user.name', 'Second User'],
      ['user.email', 'second@example.com'],
    ])
      second.git('config', key, value)
    const there = (args, env) => oxfleet(args, { cwd: second.path, env: { ...fleet.env, ...env } }).ended
    const local = join(fleet.folder, 'local.yaml')
    await writeFile(local, JSON.stringify({ repositories: [{ url: second.path, validate: ['only here'] }] }))
    const remote = await there(['run', 'tasks.md', '--dry-run', '--config', local], { OXFLEET_URL: api.url })
    expect(remote.stdout).toContain('Validation: none for 1 task')

    expect((await there(['init', '--add-to', fleet.folder])).stdout).toContain(
      'takes the change up by itself',
    )
    await until(async () => (await settings()).repositories.includes(second.path))
    expect((await there(['run', 'tasks.md', '--dry-run'])).stdout).toContain('Validation: make test')
    const { child } = await api.run({
      repository: second.path,
      validate: [],
      tasks: [sh('work', 'touch file')],
    })
    expect(second.git('log', '-1', '--format=%an <%ae>', child.result.commit)).toBe(
      'Second User <second@example.com>',
    )

    expect((await there(['down'])).stdout).toBe('It has stopped.\n')
    expect((await fleet.server.ended).code).toBe(0)
    expect((await there(['down'])).stdout).toContain('No server is running')
  })
})

describe('from CI', () => {
  it("a run in a throwaway checkout publishes to its origin, with the checkout's own config", async () => {
    const github = await startGitHub()
    onTestFinished(github.stop)
    const repository = await github.makeRepository()
    const config = {
      forges: [github.config],
      profiles: [RUNNER],
      repositories: [{ url: 'repo', validate: ['test -e file'] }],
    }
    const project = await makeProject({ config, env: github.env })
    onTestFinished(project.close)
    project.repo.git('remote', 'add', 'origin', repository.url)
    await writeFile(
      join(project.folder, 'tasks.json'),
      JSON.stringify({ tasks: [{ prompt: script('touch file'), profile: 'runner' }] }),
    )
    const { code } = await project.cli('run', 'tasks.json', '--repo', 'repo', '--origin')
    expect([code, project.repo.branches()]).toEqual([0, []])
    expect(await repository.pulls()).toMatchObject([
      { base: 'main', body: expect.stringContaining('test -e file') },
    ])
  })

  it.skipIf(!actionlintPath)('the recipe for GitHub Actions passes actionlint', async () => {
    const [, input] = /```yaml\n(# \.github[\s\S]*?)```/.exec(
      await readFile(packagePath('docs/team.md'), 'utf8'),
    )
    expect((await execa(actionlintPath, ['-'], { input })).stdout).toBe('')
  })
})

import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { afterAll, describe, expect, it, onTestFinished } from 'vitest'
import { sh, TOKEN } from '../support/api.ts'
import { registerPeer, workGrant } from '../support/peer.ts'
import { OXFLEET } from '../support/processes.ts'
import { startFleet } from '../support/project.ts'
import { until } from '../support/until.ts'

const fleet = await startFleet({ config: { lanes: [] } })
const { api, repo, folder } = fleet
const peers = await Promise.all([...'abcdefgh'].map((name) => registerPeer(fleet, name)))
const [a, b, c] = peers
afterAll(async () => {
  const { differences } = await api.get('/fleet/audit')
  await fleet.close()
  expect(differences).toEqual([])
})

async function offer(tasks, more) {
  const { id } = await api.dispatch({
    ...more,
    tasks: tasks.map((task) => ({ prompt: 'Do it', forPeers: !task.profile, ...task })),
  })
  return { id, children: await api.children(id) }
}
const cancel = (id) => api.post(`/chat/dispatches/${id}/cancel`).then(() => api.finished(id))

describe('peers', () => {
  it('race for a task and one wins, whose result is refused once its lease has expired', async () => {
    const {
      id,
      children: [child],
    } = await offer([{ id: 'raced' }])
    const answers = await Promise.all(peers.map((peer) => peer.claim(child)))
    expect(answers.map(({ code = 'won' }) => code).sort()).toEqual([
      ...Array(7).fill('already_claimed'),
      'won',
    ])
    const index = answers.findIndex(({ leaseId }) => leaseId)
    const [winner, other, grant] = [peers[index], peers[(index + 1) % 8], answers[index]]
    expect((await winner.claim(child)).packetDigest).toBe(grant.packetDigest)
    const late = await workGrant(folder, grant, 'echo late > file')
    expect((await other.post(`leases/${grant.leaseId}/result`, late)).code).toBe('forbidden')

    await winner.post(`leases/${grant.leaseId}/renew`, { ttlSeconds: 1 })
    await api.childrenWhen(id, ([{ evidence }]) => evidence?.status === 'missing')
    const second = await other.claimWhenOpen(child)
    for (const verb of ['result', 'renew']) {
      expect((await winner.post(`leases/${grant.leaseId}/${verb}`, verb === 'result' ? late : {})).code).toBe(
        'stale_generation',
      )
    }
    expect(second.generation).toBe(2)
    await other.work(child, 'echo in time > file')
    const { child: done } = await api.finished(id)
    expect([repo.read(done, 'file'), done.evidence.agent]).toEqual(['in time', other.name])
  })

  it("start from their dependencies' merge, and pass the same checks as a harness", async () => {
    const task = {
      id: 'both',
      dependsOn: ['one', 'two'],
      writeScopes: ['sum'],
      validate: ['grep -qx 12 sum'],
    }
    const {
      id,
      children: [child],
    } = await offer([task, sh('one', 'printf 1 > one'), sh('two', 'echo 2 > two')])
    expect(await a.work(child, 'echo 3 > sum; touch stray')).toMatchObject({
      evidence: { status: 'drifted' },
      error: { code: 'out_of_scope' },
    })
    const second = await a.work(child, 'rm stray')
    expect(second).toMatchObject({
      brief: expect.stringContaining('- stray'),
      evidence: { status: 'rejected' },
      error: { code: 'validation_failed' },
    })
    await b.work(child, 'cat one two > sum')
    const { child: done } = await api.finished(id)
    expect(repo.files(done)).toEqual(['README.md', 'one', 'sum', 'two'])
    expect(done).toMatchObject({
      result: { validation: [{ exitCode: 0 }] },
      evidence: { status: 'aligned', agent: 'b' },
    })
  })

  it('have evidence judged drifted that answers another packet, or hides or exceeds its effects', async () => {
    const {
      id,
      children: [child],
    } = await offer([{}])
    const changes = [
      { packetDigest: `sha256:${'0'.repeat(64)}` },
      { effects: [] },
      { effects: ['write_repository', 'change_production'] },
    ]
    for (const [n, change] of changes.entries()) await a.work(child, `touch ${n}`, change)
    const { child: done } = await api.finished(id)
    expect(done.attempts.map(({ error, evidence }) => [error.code, evidence.status])).toEqual(
      Array(3).fill(['evidence_mismatch', 'drifted']),
    )
    expect([done.state, done.publication]).toEqual(['failed', null])
  })

  it('keep their lease when a result cannot be read, and lose it to a cancel or a revocation', async () => {
    const leaver = await registerPeer(fleet, 'leaver')
    const {
      id,
      children: [child],
    } = await offer([{}])
    const grant = await leaver.claim(child)
    const result = await workGrant(folder, grant, 'touch file')
    for (const change of [
      { artifact: '/tmp/work.bundle' },
      { artifact: `art_${'0'.repeat(32)}` },
      { commit: '1'.repeat(40) },
    ]) {
      const { status, errors } = await leaver.post(`leases/${grant.leaseId}/result`, { ...result, ...change })
      expect([status, errors[0].field]).toEqual([422, Object.keys(change)[0]])
    }
    await api.post(`/fleet/tokens/${leaver.id}/revoke`)
    expect((await leaver.post(`leases/${grant.leaseId}/result`, result)).code).toBe('token_revoked')
    const { leaseId } = await a.claimWhenOpen(child)
    expect((await cancel(id)).child.evidence.status).toBe('cancelled')
    expect(await a.get(`/peers/leases/${leaseId}`)).toMatchObject({ isHeld: false, state: 'cancelled' })
  })

  it('do not review their own work, and keep a continuation that delivers nothing', async () => {
    const after = { dependsOn: ['work'] }
    const {
      id,
      children: [work, review, notes],
    } = await offer([
      { id: 'work' },
      { ...after, action: 'review', excludedAgents: ['c'] },
      { ...after, action: 'explore', continuation: 'same_agent_non_delivery' },
    ])
    await a.work(work, 'echo made > file')
    await api.childrenWhen(id, ([{ state }]) => state === 'completed')
    const reasons = async (peer) =>
      (await peer.get('/peers/tasks')).items.map(
        ({ taskId, blockedBy }) => `${taskId} ${blockedBy?.resource}`,
      )
    expect([await reasons(a), await reasons(c)]).toEqual([
      ['task-3 undefined', 'task-2 excluded_agent'],
      ['task-2 excluded_agent', 'task-3 same_agent'],
    ])
    await Promise.all([b.work(review, 'cat file'), a.work(notes, 'echo notes')])
    expect((await api.finished(id)).children.map(({ result }) => result.summary)).toEqual([
      '',
      'made',
      'notes',
    ])
  })

  it('hold one lease per goal and task, stay in their repositories, and are shown as dormant', async () => {
    const { id: goalId } = await api.post('/goals', { repository: repo.path, objective: 'Twice' })
    const outsider = await registerPeer(fleet, 'outsider', { repositories: ['/elsewhere'] })
    await registerPeer(fleet, 'sleeper', { capabilities: ['ios'] })
    const [first, second] = [
      await offer([{ id: 'same' }], { goalId }),
      await offer([{ id: 'same' }, { capabilities: ['ios'] }], { goalId }),
    ]
    expect((await outsider.claim(first.children[0])).code).toBe('task_repository_not_allowed')
    expect((await outsider.get('/peers/tasks')).items).toEqual([])
    await a.claim(first.children[0])
    expect((await b.claim(second.children[0])).detail).toContain('has a lease in another dispatch')
    const [, waiting] = await api.childrenWhen(second.id, ([, { blockedBy }]) => blockedBy)
    expect([waiting.attempt, waiting.blockedBy.message]).toEqual([
      0,
      'Every peer that may claim it is dormant: sleeper.',
    ])
    await Promise.all([cancel(first.id), cancel(second.id)])
  })

  it('coordinate only the dispatch that names them, and only while it is open', async () => {
    const {
      id,
      children: [own],
    } = await offer([{ id: 'own' }], { coordinator: 'a', acceptance: 'manual', validate: ['test ! -f bad'] })
    const tasks = [sh('added', 'touch added', { validate: [] })]
    expect((await b.post(`dispatches/${id}/tasks`, { tasks })).code).toBe('forbidden')
    const { items } = await a.post(`dispatches/${id}/tasks`, { tasks })
    expect(await a.post(`dispatches/${id}/tasks`, { tasks })).toEqual({ items })
    const {
      children: [, added],
    } = await until(() =>
      a.get(`/peers/dispatches/${id}?waitSeconds=50`).then((seen) => seen.children[1].evidence && seen),
    )
    expect(await a.get(`/artifacts/${added.evidence.artifact}`)).toContain('b/added')
    expect([
      (await b.get(`/artifacts/${added.evidence.artifact}`)).code,
      (await b.post(`children/${added.id}/accept`)).code,
    ]).toEqual(['forbidden', 'forbidden'])
    expect(await a.post(`children/${added.id}/accept`)).toMatchObject({
      evidence: { decidedBy: 'peer:a' },
      result: { validation: [{ command: 'test ! -f bad' }] },
    })

    await a.work(own, 'touch own')
    expect((await a.post(`children/${own.id}/accept`)).detail).toContain('a worked on it')
    await cancel(id)
    expect((await a.post(`dispatches/${id}/tasks`, { tasks })).code).toBe('forbidden')
    const resumed = await api.post(`/chat/dispatches/${id}/resume`)
    const [again] = await api.childrenWhen(resumed.id, ([{ evidence }]) => evidence)
    await api.post(`/chat/children/${again.id}/accept`)
    expect([resumed.coordinator, (await api.finished(resumed.id)).child.evidence.agent]).toEqual([null, 'a'])
  })

  it("can do nothing that is the operator's", async () => {
    const {
      id,
      children: [child],
    } = await offer([{}], { acceptance: 'manual' })
    const { key } = await a.claim(child)
    const { paths } = await api.get('/openapi.json')
    const routes = [
      ...Object.entries(paths).flatMap(([path, methods]) =>
        Object.keys(methods).map((method) => [method.toUpperCase(), path]),
      ),
      ...['/admin/queues/api/queues', '/openapi.json'].map((path) => ['GET', path]),
    ].filter(([, path]) => !/^\/(peers\/(tasks|leases)|artifacts|agent-context)/.test(path))
    const valid = { accept: {}, reject: { reason: 'No' }, tasks: { tasks: [sh('more', 'true')] } }
    expect(routes.length).toBeGreaterThan(60)
    for (const [method, template] of routes) {
      const path = template.replace(
        /\{\w+\}/g,
        template.includes('children') && !template.includes('dispatches') ? child.id : id,
      )
      const body = method === 'GET' ? undefined : (valid[path.split('/').at(-1)] ?? {})
      for (const token of path === '/mcp' ? [key] : [a.token, key]) {
        const { status } = await api.request(method, path, body, { authorization: `Bearer ${token}` })
        expect([401, 403], `${method} ${template}`).toContain(status)
      }
    }
    await cancel(id)
  })
})

describe('the official MCP client', () => {
  async function connect(transport) {
    const client = new Client({ name: 'test', version: '1' })
    await client.connect(transport)
    onTestFinished(() => client.close())
    return {
      tools: (await client.listTools()).tools.map(({ name }) => name),
      call: (name, args) =>
        client
          .callTool({ name, arguments: args })
          .then(({ structuredContent, content }) => structuredContent ?? content[0].text),
    }
  }
  const overStdio = (token) =>
    connect(
      new StdioClientTransport({
        command: process.execPath,
        args: [OXFLEET, 'mcp'],
        cwd: folder,
        env: { OXFLEET_TOKEN: token },
      }),
    )
  const overHttp = (token) =>
    connect(
      new StreamableHTTPClientTransport(new URL(`${api.url}/mcp`), {
        requestInit: { headers: { authorization: `Bearer ${token}` } },
      }),
    )

  it.each([
    ['stdio', overStdio],
    ['HTTP', overHttp],
  ])(
    'dispatches over %s, works a task as a peer, and follows the dispatch to its end',
    async (name, open) => {
      const [operator, peer] = await Promise.all([open(TOKEN), open(a.token)])
      const request = {
        idempotencyKey: name,
        repository: repo.path,
        tasks: [sh('ours', 'touch ours'), { prompt: 'Yours', forPeers: true }],
      }
      const { id: dispatchId } = await operator.call('dispatch', request)
      expect((await operator.call('dispatch', request)).id).toBe(dispatchId)
      expect(peer.tools.filter((tool) => ['dispatch', 'cancel'].includes(tool))).toEqual([])
      expect(await peer.call('cancel', { dispatchId })).toMatch(/not found/)
      expect(await peer.call('status', { dispatchId })).toMatch(/^forbidden/)

      const context = await operator.call('agent_context', { phase: 'before_delegate' })
      expect(context.routes).toMatchObject({
        truncated: true,
        items: [{ name: 'sh', status: 'ready' }, { name: 'a', status: 'ready' }, ...Array(4).fill({})],
      })
      const {
        items: [{ childId }],
      } = await peer.call('list_tasks', {})
      const grant = await peer.call('claim', { childId })
      await peer.call('return_result', {
        leaseId: grant.leaseId,
        ...(await workGrant(folder, grant, 'touch yours')),
      })
      const { dispatch, children } = await until(() =>
        operator
          .call('status', { dispatchId, waitSeconds: 30 })
          .then((seen) => seen.dispatch.finishedAt && seen),
      )
      expect(dispatch.state).toBe('completed')
      expect(children.map(({ branch }) => branch)).toEqual(repo.branches(dispatchId.slice(0, 8)))
    },
  )
})

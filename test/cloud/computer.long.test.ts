import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { sh } from '../support/api.ts'
import { askModel } from '../support/ask-model.ts'
import { startCompute } from '../support/cloud/compute.ts'
import { steadyPort } from '../support/cluster.ts'
import { makeProject } from '../support/project.ts'
import { gate, until } from '../support/until.ts'

const KINDS = ['local', 'joined', 'gce']

let compute, fleet, api, minted, joined
beforeAll(async () => {
  compute = await startCompute()
  const port = await steadyPort()
  const config = {
    publicUrl: `http://127.0.0.1:${port}`,
    pools: [
      { name: 'local', kind: 'local', slots: 1 },
      { name: 'joined', kind: 'joined' },
      compute.pool({ name: 'gce', idleSeconds: 600 }),
    ],
    profiles: [{ name: 'twice', harness: 'command', command: ['sh'], maxRetries: 1 }],
    budgets: { chatConcurrency: 8 },
  }
  fleet = await (await makeProject({ config, env: compute.env })).up({}, port)
  api = fleet.api
  minted = JSON.parse((await fleet.cli('token', '--mint', 'laptop', '--json')).stdout)
  const flags = ['--join', api.url, '--data', 'laptop', '--slots', '1', '--capability', 'gpu']
  joined = fleet.start(['host', ...flags], { OXFLEET_TOKEN: minted.token })
  await joined.printed(/is ready/)
})
afterAll(async () => {
  await fleet.close()
  await compute.stop()
})

const as = (token, method, path, body) =>
  api.request(method, path, body, { authorization: `Bearer ${token}` })
const leaseOf = async (pool) => (await api.leases()).find((lease) => lease.pool === pool)

/** Fills the pools that come before `kind` with children that wait. */
async function fillBefore(kind) {
  const tasks = KINDS.slice(0, KINDS.indexOf(kind)).map((id) => sh(id, 'sleep 600'))
  if (tasks.length === 0) return async () => {}
  const { id } = await api.dispatch({ tasks })
  await api.childrenWhen(id, (children) => children.every(({ state }) => state === 'running'))
  return () => api.post(`/chat/dispatches/${id}/cancel`).then(() => api.finished(id))
}

describe.each(KINDS)('cloud_computer.v1 on a %s pool, once those before it are full', (kind) => {
  it('has no compute but its leases, fences them, does each operation once, and keeps its receipt', async () => {
    const empty = await fillBefore(kind)
    const release = gate()
    fleet.provider.script = () => release.opened.then(() => ({ text: 'Go' }))
    const script = `[ -f first ] || { touch first; exit 1; }; ${askModel('wait')} > second`
    const before = fleet.provider.requests.length
    const { id } = await api.dispatch({
      tasks: [sh('work', script, { profile: 'twice' }), sh('later', 'touch later', { dependsOn: ['work'] })],
    })
    const [work, later] = (await api.children(id)).map(
      ({ id }) =>
        () =>
          api.get(`/chat/children/${id}/computer`),
    )
    await until(() => fleet.provider.requests.length > before)

    expect(await later()).toMatchObject({
      contract: 'cloud_computer.v1',
      state: 'cold',
      generation: 0,
      lease: null,
      receipts: [{ operation: 'create' }],
    })
    const { lease, ...active } = await work()
    expect([active.state, active.generation, lease.pool]).toEqual(['active', 2, kind])
    const report = (generation, first) =>
      api.request('POST', `/hosts/leases/${lease.id}/reports`, {
        generation,
        first,
        reports: [{ kind: 'released' }],
      })
    expect((await report(1, 10_000)).body.code).toBe('stale_generation')
    expect((await report(2, 1)).status).toBe(200)
    expect((await work()).state).toBe('active')

    await api.post(`/chat/children/${(await later()).id}/cancel`)
    release.open()
    const { child } = await api.finished(id)
    await api.post(`/chat/children/${child.id}/cancel`)
    expect(fleet.repo.files(child)).toEqual(['README.md', 'first', 'second'])
    const { receipts, ...ended } = await work()
    expect(ended).toMatchObject({ state: 'destroyed', lease: null })
    const story = receipts.map(({ operation, generation }) => `${operation} ${generation}`).join(', ')
    expect(story).toMatch(
      /^create 0, start 1, (checkpoint 1, )+stop 1, start 2, restore 2, (checkpoint 2, )+stop 2, destroy 2$/,
    )
    const restored = receipts.findIndex(({ operation }) => operation === 'restore')
    expect(receipts[restored].checkpoint).toBe(receipts[restored - 3].checkpoint)
    expect((await later()).receipts.map(({ operation }) => operation)).toEqual(['create', 'destroy'])
    await empty()
  })
})

describe("hosts' tokens", () => {
  it("open nothing but their own hosts' routes, and a VM's works once", async () => {
    const empty = await fillBefore('gce')
    const [own, other] = [await leaseOf('joined'), await leaseOf('local')]
    const hosts = (await api.get('/fleet/hosts')).items
    expect(hosts.find(({ pool }) => pool === 'joined')).toMatchObject({ slots: 1, capabilities: ['gpu'] })
    const source = ({ id, generation }) => `/hosts/leases/${id}/${generation}/source.git/info/refs`
    const joining = { id: crypto.randomUUID(), replaces: null, name: 'intruder', sandboxProblem: null }
    const statuses = (token, calls) =>
      Promise.all(calls.map(async (call) => (await as(token, ...call)).status))

    const closed = [
      '/chat/dispatches',
      '/fleet/tokens',
      '/v1/models',
      '/metrics',
      '/admin/queues/api/queues',
      '/goals',
    ].map((path) => ['GET', path])
    expect(await statuses(minted.token, closed)).toEqual(closed.map(() => 401))
    expect(
      await statuses(minted.token, [
        ['GET', source(own)],
        ['GET', source(other)],
        [
          'POST',
          `/hosts/leases/${other.id}/reports`,
          { generation: other.generation, first: 1, reports: [] },
        ],
        ['POST', `/hosts/${other.hostId}/leave`],
        ['POST', '/hosts/join', { ...joining, pool: 'local' }],
      ]),
    ).toEqual([200, 403, 403, 404, 403])

    const spent = await compute.made[0].vm.readJoinToken()
    expect(await statuses(spent, [['GET', '/hosts/paid-seconds']])).toEqual([200])
    const { id: vmHost } = hosts.find(({ pool }) => pool === 'gce')
    expect(
      await statuses(spent, [
        ['POST', '/hosts/join', joining],
        ['GET', '/hosts/build'],
        ['GET', '/hosts/setup'],
        ['POST', `/hosts/${vmHost}/leave`],
      ]),
    ).toEqual([401, 401, 401, 401])
    await empty()
  })

  it('can be revoked, which ends their hosts and moves their children on', async () => {
    const empty = await fillBefore('joined')
    const { id } = await api.dispatch({
      tasks: [sh('work', '[ $OXFLEET_GENERATION = 1 ] && sleep 600; touch moved')],
    })
    await api.childrenWhen(id, ([child]) => child.state === 'running')
    expect(await fleet.cli('token', '--revoke', minted.id.slice(0, 8))).toMatchObject({ code: 0 })
    expect(await joined.ended).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('The token "laptop" has been revoked.'),
    })
    expect((await api.finished(id)).child).toMatchObject({ state: 'completed', generation: 2 })
    expect((await fleet.cli('token')).stdout).toMatch(/laptop +joined +revoked/)
    await empty()
  })
})

it('saves the work on its VMs and deletes them when the server is stopped', async () => {
  const { id } = await api.dispatch({
    tasks: ['a', 'b'].map((id) => sh(id, 'echo $OXFLEET_GENERATION > mark; echo waiting; sleep 600')),
  })
  for (const child of await api.children(id))
    await until(async () => (await api.terminal(child.id)).includes('waiting'))
  const { childId } = await leaseOf('gce')
  expect(await fleet.server.stop()).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('Deleting 1 machine'),
  })
  expect([compute.made.length, compute.instances.size, compute.disks.size]).toEqual([1, 0, 0])
  expect(JSON.parse((await fleet.cli('status', childId, '--json')).stdout)).toMatchObject({
    state: 'queued',
    checkpoint: { digest: expect.any(String) },
  })
})
